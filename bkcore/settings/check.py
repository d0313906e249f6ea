"""The settings of "Am I affected?"."""

from .fields import Settings, choice, number, text

_PRIORS = {"velocity": "Velocity", "slowness": "Slowness", "log": "Log velocity", "impedance": "Impedance"}


class CheckSettings(Settings):
    sampled: str = choice(
        "velocity",
        {"velocity": "Velocity", "slowness": "Slowness"},
        label="What do your samples hold?",
        help="The quantity in the columns that are weighted.",
    )
    prior: str = choice(
        "velocity",
        _PRIORS,
        label="Your prior was uniform in",
        help="The variables in which the prior of your run was uniform.",
    )
    constraint: str = choice(
        "none",
        {"none": "No: vp and ρ were computed from vs", "imposed": "Yes: a prior on all three, then tied"},
        label="Did you impose a constraint?",
        help="None if you sampled vs and computed the rest; imposed if you conditioned a joint prior.",
    )
    other: str = choice(
        "slowness",
        _PRIORS,
        label="Compare with a prior uniform in",
        help="The parametrisation to reweight to.",
    )
    exponent: float | None = number(
        None,
        -100,
        100,
        label="Exponent",
        help="Multiply the prior by each chosen column to this power, in place of the derived one.",
    )
    columns: str = text(
        "",
        2000,
        label="Columns to weight",
        help="Names, a pattern such as vs*, or numbers such as 1-15, with commas between; by default all.",
    )
    parameter: str = text(
        "",
        label="Parameter",
        help="The parameter that your claim is about; by default the one that moves most.",
    )
    exceeds: float | None = number(
        None,
        -1e12,
        1e12,
        label="Exceeds",
        help="Your claim is that the parameter exceeds this value; by default its median.",
    )
