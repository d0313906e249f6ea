"""Reweight your own posterior samples to another prior, and see what moves."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from bkcore.settings.check import CheckSettings

from .common import add_settings, print_json, print_table, read_settings

if TYPE_CHECKING:
    from bkcore.problems.affected import Claim
    from bkcore.problems.reweighting import Check


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help="Samples as delimited text, .npy, .npz or ArviZ NetCDF; by default a synthetic example.",
    )
    add_settings(parser, CheckSettings)


def run(arguments: Namespace) -> None:
    settings = read_settings(arguments, CheckSettings)

    from bkcore.files.samples import read_samples
    from bkcore.problems import affected

    samples = affected.example() if arguments.file is None else read_samples(arguments.file)
    result = affected.assess(samples, settings)
    has_claim = settings.parameter or settings.exceeds is not None
    claim = affected.claim_for(result, settings) if has_claim else None
    if arguments.json:
        print_json(_as_json(result, claim))
        return
    print(*result.source.notes, affected.explain(settings), "", sep="\n")
    print_table(*result.table())
    print("", affected.diagnostics(result), affected.describe(result), sep="\n")
    if claim:
        print()
        rows = [
            (f"{exponent:g}", f"{chance:.3f} ± {error:.3f}" if chance >= 0 else "not reliable")
            for exponent, chance, error in zip(*claim.sweep, strict=True)
        ]
        print_table(["exponent", f"P({claim.parameter} > {claim.value:g})"], rows)


def _as_json(result: "Check", claim: "Claim | None") -> dict[str, Any]:
    return {
        "names": result.names,
        "weighted": result.source.chosen,
        "exponent": result.exponent,
        "reliable": result.reliable,
        "reason": result.reason,
        "ess": result.ess,
        "pareto_k": result.pareto_k,
        "before": result.before._asdict(),
        "after": result.after and result.after._asdict(),
        "shift": result.shift,
        "shift_mcse": result.shift_mcse,
        "claim": claim and {"parameter": claim.parameter, "exceeds": claim.value, **claim.sweep._asdict()},
        "notes": result.source.notes,
    }
