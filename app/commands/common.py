"""What the commands share: options from settings, and results as a table or JSON."""

import json
import math
import sys
from argparse import SUPPRESS, ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from bkcore.settings.fields import Settings, clean, integer, kind_of, options_of, public_name, range_of

if TYPE_CHECKING:
    from bkcore.sampling.run import Run

AnySettings = TypeVar("AnySettings", bound=Settings)
STEPS = integer(
    None,
    1,
    10**10,
    label="Steps",
    help="Steps of each chain, warm-up included; by default, until they converge.",
)


def add_settings(parser: ArgumentParser, settings: type[Settings]) -> None:
    """An option for each setting, and ``--json``; ``--steps`` too if there is a seed."""
    for name, field in settings.fields().items():
        add_option(parser, name, field)
    if "seed" in settings.fields():
        add_option(parser, "steps", STEPS)
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def add_option(parser: ArgumentParser, name: str, field: Any) -> None:
    facts = [", ".join(map(str, options_of(field)))] if options_of(field) else []
    if kind_of(field) in ("Number", "Integer"):
        facts.append(range_of(field))
    if field.default not in (None, ""):
        facts.append(f"default: {field.default}")
    text = f"{field.doc} ({'; '.join(facts)})" if facts else field.doc
    kind: dict[str, Any] = (
        {"action": BooleanOptionalAction} if kind_of(field) == "Boolean" else {"metavar": "VALUE"}
    )
    parser.add_argument(f"--{public_name(name)}", default=SUPPRESS, help=text.replace("%", "%%"), **kind)


def read_settings(arguments: Namespace, settings: type[AnySettings]) -> AnySettings:
    return settings(**{name: value for name, value in vars(arguments).items() if name in settings.fields()})


def complete(run: "Run", arguments: Namespace) -> "Run":
    """Sample as ``--steps`` asks, and say on standard error if the result is provisional."""
    from bkcore.errors import InputError

    run = run.completed(clean(STEPS, "steps", getattr(arguments, "steps", None)))
    if not run.summaries:
        raise InputError(f"{run.steps} steps are too few to summarise; give at least {run.checkpoint}.")
    if not run.converged:
        print(f"Provisional: not converged (R-hat {run.rhat:.3f}, ESS {run.ess:.0f}).", file=sys.stderr)
    return run


def run_results(run: "Run") -> dict[str, Any]:
    """The part of the JSON that every inversion shares."""
    results = {
        name: {"names": run.chains[name].target.names[: summary.mean.size], **vars(summary)}
        | {"cpu_seconds": run.chains[name].cpu_seconds}
        for name, summary in run.summaries.items()
    }
    return {"results": results, "steps": run.steps, "converged": run.converged}


def print_run(run: "Run") -> None:
    """Mean, error and sd of each quantity under each parametrisation, then the diagnostics."""
    names = next(iter(run.chains.values())).target.names
    header = ["", *(title for name in run.summaries for title in (f"{name}: mean ± error", "sd"))]
    columns = []
    for summary in run.summaries.values():
        columns.append(
            [f"{mean:.4f} ± {mcse:.4f}" for mean, mcse in zip(summary.mean, summary.mcse, strict=True)]
        )
        columns.append([f"{sd:.4f}" for sd in summary.sd])
    print_table(header, zip(names, *columns, strict=False))
    state = "converged" if run.converged else "NOT converged"
    print(f"\n{run.steps:,} steps a chain; R-hat {run.rhat:.3f}; {run.ess:,.0f} effective samples; {state}.")


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for first, *rest in lines:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="   ")


def print_json(result: Any) -> None:
    print(json.dumps(_plain(result), indent=2))


def _plain(value: Any) -> Any:
    """Arrays as lists, and null for the numbers that JSON lacks."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
