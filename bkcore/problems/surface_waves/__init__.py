"""Inverting a dispersion curve for shear velocity against depth (Zhao, Curtis & Mosegaard, 3.2)."""
