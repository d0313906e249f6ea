"""Settings of the impedance inversion."""

from .fields import Settings, choice, number, seed


class ImpedanceSettings(Settings):
    layers: int = choice(
        1, {1: "The lower layer", 2: "Both layers"}, label="Unknown", help="How many layers are unknown."
    )
    datum: float = number(0.535, -0.9, 0.9, label="Datum r", help="The observed reflection coefficient.")
    sigma: float = number(0.14, 0.02, 1.0, label="Error σ", help="The datum's standard deviation.", log=True)
    top_velocity: float = number(
        1.5, 1.0, 3.0, label="Top layer's velocity", help="Used when one layer is unknown.", unit="km/s"
    )
    top_density: float = number(
        1.2, 1.0, 3.0, label="Top layer's density", help="Used when one layer is unknown.", unit="g/cm³"
    )
    per: str = choice(
        "velocity",
        {"velocity": "Velocity v", "density": "Density ρ", "impedance": "Impedance I"},
        label="MAP per unit of",
        help="The coordinate whose density the MAP maximises. It moves no mean.",
    )
    along: str = choice(
        "velocity",
        {"velocity": "v, as in the paper", "other": "ρ or I"},
        label="Read the curve along",
        help="The coordinate that stays free when Gardner's relation is imposed.",
    )
    seed: int = seed()
