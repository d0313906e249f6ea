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
    "improper": "The limit has a pole and cannot be normalised. A finite --epsilon gives a proper density, "
    "if the prior can be integrated.",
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
    result = exact.summary() | {"epsilon": exact.epsilon, "limit_status": exact.limit.status}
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
    _print_results(result, exact.space.path)
    if exact.status in _REASONS:
        print(f"\n{_REASONS[exact.status]}")


def _print_results(result: dict[str, Any], path: str) -> None:
    """A column of results, with those of the path typed beside it where they differ, and then the bands."""
    columns = [_cells(each) for each in (result, result.get("typed")) if each]
    rows = [
        (name.replace("_", " "), *(column.get(name, "") for column in columns))
        for name in dict.fromkeys(name for column in columns for name in column)
    ]
    if "typed" in result:
        print_table(("path", path, "typed"), rows)
        print(f"\nBand used: {result['band']}\nAs typed:  {result['typed']['band']}")
        print("Both bands close on the same curve, but their answers differ. --path typed uses the second.")
    else:
        print_table(rows[0], rows[1:])
        print(f"\nBand used: {result['band'] or 'none, since averaging conditions on nothing'}")


def _cells(result: dict[str, Any]) -> dict[str, str]:
    cells = {
        name: value for name, value in result.items() if name not in ("sampled", "typed", "band", "modes")
    }
    cells |= {f"sampled {name}": value for name, value in result.get("sampled", {}).items()}
    cells["support"] = "{:.6g} to {:.6g}".format(*result["support"])
    if result["status"] == "proper":
        cells["mode"] = ", ".join(f"{mode:.6g}" for mode in result["modes"]) or "none: flat"
        # A symmetric density's mean is zero but for rounding.
        cells["mean"] = 0.0 if abs(result["mean"]) < 1e-9 * result["sd"] else result["mean"]
    return {
        name: f"{value:.6g}" if isinstance(value, float) else str(value)
        for name, value in cells.items()
        if value is not None
    }
