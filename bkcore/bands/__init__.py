"""Conditioning on a curve: formulas, the band around the curve, and the one rule."""
