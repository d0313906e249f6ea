"""Reflection of a P wave at a flat interface."""

from ..jit import kernel


@kernel
def reflection_coefficient(upper_impedance: float, lower_impedance: float) -> float:
    """Amplitude reflected at normal incidence: r = (I₂ − I₁) / (I₂ + I₁).

    Impedance is I = vρ, in km/s × g/cm³; r has no unit. ``.py_func`` takes arrays, with no compiling.
    """
    return (lower_impedance - upper_impedance) / (lower_impedance + upper_impedance)
