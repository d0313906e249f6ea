"""The exact density along a constraint and, if asked, chains that check it."""

import math
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from typing import Any

from bkcore.settings.band import THINNEST, BandSettings
from bkcore.settings.fields import clean, integer

from .common import add_option, add_settings, complete, print_json, print_table, read_settings

SAMPLES = integer(
    None, 200, 10**8, label="Samples", help="Also draw this many samples from the prior inside the band."
)
_REASONS = {
    "improper": "The limit has a pole and cannot be normalised. A finite --epsilon gives a proper density.",
    "undefined": "The Jacobian vanishes on the whole curve. A finite --epsilon gives a proper density.",
}


def configure(parser: ArgumentParser) -> None:
    add_settings(parser, BandSettings)
    add_option(parser, "samples", SAMPLES)


def run(arguments: Namespace) -> None:
    settings = read_settings(arguments, BandSettings)
    samples = clean(SAMPLES, "samples", getattr(arguments, "samples", None))
    from bkcore.problems import band

    problem = band.prepare(settings)
    exact = problem.exact
    result: dict[str, Any] = exact.summary() | {"epsilon": exact.epsilon, "limit_status": exact.limit.status}
    if exact.limit.status == "undefined" and exact.limit.density:
        result["band_limit_mean"] = exact.limit.density.mean
    if samples or "steps" in arguments:
        started = band.start(problem)
        chains = started.chains["band"]
        if samples:
            # The user chose the length, so only too few samples for R-hat to be trusted are a fault.
            started = replace(started, plan=replace(started.plan, ess=400.0))
            arguments.steps = chains.warmup + math.ceil(samples / len(chains.members)) * chains.target.thin
        finished = complete(started, arguments)
        summary = finished.summaries["band"]
        result["sampled"] = {
            "mean": summary.mean[0],
            "mcse": summary.mcse[0],
            "ess": summary.ess,
            "rhat": summary.rhat,
            "epsilon": None if exact.averaged else settings.epsilon or THINNEST,
            "steps": finished.steps,
        }
    if arguments.json:
        print_json(result)
        return
    rows = {name: value for name, value in result.items() if name != "sampled"}
    rows |= {f"sampled {name}": value for name, value in result.get("sampled", {}).items()}
    rows["support"] = "{:.6g} to {:.6g}".format(*exact.support)
    if exact.density and exact.mode is None:
        rows["mode"] = "none: flat"
    shown = [(name.replace("_", " "), value) for name, value in rows.items() if value is not None]
    print_table(
        shown[0], [(name, f"{value:.6g}" if isinstance(value, float) else value) for name, value in shown[1:]]
    )
    if exact.status in _REASONS:
        print(f"\n{_REASONS[exact.status]}")
