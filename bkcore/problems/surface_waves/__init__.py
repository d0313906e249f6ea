"""Inverting a dispersion curve for shear velocity against depth (Zhao, Curtis & Mosegaard, 3.2)."""

from .problem import Problem, prepare, start

__all__ = ["Problem", "prepare", "start"]
