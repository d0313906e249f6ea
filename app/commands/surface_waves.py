"""Invert a dispersion curve, yours or a synthetic one, under several parametrisations."""

import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from typing import TYPE_CHECKING, Any

from bkcore.settings.surface_waves import SurfaceWaveSettings

from .common import add_settings, complete, print_json, print_run, print_table, read_settings, run_results

if TYPE_CHECKING:
    from bkcore.problems.surface_waves import Problem
    from bkcore.sampling.run import Run


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="SURF96, a Dinver target or a table; by default, a synthetic curve.",
    )
    add_settings(parser, SurfaceWaveSettings)


def run(arguments: Namespace) -> None:
    settings = read_settings(arguments, SurfaceWaveSettings)
    from bkcore.files.limits import CURVE, read_bytes
    from bkcore.problems import surface_waves
    from bkcore.problems.surface_waves.results import misfits

    from ..words.runs import standing, with_error
    from ..words.surface_waves import cautions, describe, finding, layering

    problem = surface_waves.prepare(
        settings, None if arguments.file is None else read_bytes(arguments.file, CURVE)
    )
    read = f"{problem.curve.label}.", *problem.curve.notes, layering(problem.earth), ""
    print(*read, sep="\n", file=sys.stderr if arguments.json else sys.stdout, flush=True)
    finished = complete(surface_waves.start(problem), arguments)
    fits = misfits(problem, finished)
    warnings = cautions(problem, finished, fits)
    for warning in warnings:
        if warning != standing(finished):  # which has been said
            print(warning, file=sys.stderr)
    if arguments.json:
        report = _report(problem, finished)
        report.update(finding=finding(problem, finished), warnings=warnings)
        for name, fit in fits.items():
            report["results"][name] |= {"misfit": fit.rms, "fits": fit.acceptable}
        print_json(report)
        return
    print_run(finished, partial(describe, problem))
    print()
    rows = [(describe(problem, name), with_error(fit.rms, fit.error)) for name, fit in fits.items()]
    print_table(("", "rms misfit / σ"), rows)
    print(f"\n{finding(problem, finished)}")


def _report(problem: "Problem", run: "Run") -> dict[str, Any]:
    from bkcore.comparison import shifts
    from bkcore.problems.surface_waves.results import confirmation

    earth, design = problem.earth, problem.design
    report: dict[str, Any] = run_results(run) | {
        "synthetic": problem.synthetic,
        "curve": vars(problem.curve),
        "model": {"thickness": earth.thickness, "vs_bounds": earth.vs_bounds, "vp_vs": earth.vp_vs},
        "differences": {
            name: {"mean": each.value, "mcse": each.error, "resolved": each.resolved}
            for name, each in shifts(run).items()
        },
    }
    if design:
        report["design"] = {name: getattr(design, name) for name in ("layer", "wanted", "power", "reachable")}
        report["design"] |= zip(("mean", "mcse", "confirmed"), confirmation(problem, run), strict=True)
    return report
