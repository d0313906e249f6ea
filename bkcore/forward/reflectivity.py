"""Reflection of a P wave at a flat interface."""

from ..arrays import Array


def reflection_coefficient(upper_impedance: Array | float, lower_impedance: Array) -> Array:
    """Amplitude reflected at normal incidence: r = (I₂ − I₁) / (I₂ + I₁).

    Impedance is I = vρ, in km/s × g/cm³; r has no unit.
    """
    return (lower_impedance - upper_impedance) / (lower_impedance + upper_impedance)
