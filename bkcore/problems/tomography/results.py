"""The numbers that a run yields, as plain data for the page, the command and the report."""

from typing import Any

import numpy as np
from scipy.ndimage import gaussian_filter1d

from bkcore.arrays import Array
from bkcore.bands.density import Density
from bkcore.sampling.run import Run

from .disagreement import Disagreement, disagreement
from .geometry import block_at, chequerboard, chosen_point
from .problem import BLOCKS, Problem, prior, prior_kl

_PLATEAU = 0.5  # km/s: the least width of a plateau, at three quarters of the peak's height


def findings(problem: Problem, run: Run, point: tuple[float, float] | None = None) -> dict[str, Any]:
    """KL(velocity‖slowness), over all blocks and in the one at `point`; for a sweep, case by case.

    Each KL is an `estimate` from the draws with its `noise_floor`, whether that is only a
    `lower_bound`, and the `exact` value if there is one. The run must have some draws.
    """
    reading = problem.settings.reading
    if problem.settings.sweep:
        return {"sweep": _sweep(problem, run)}
    case = problem.cases[0]
    draws = case.draws(run)
    found = disagreement(*draws.values())
    exact = None if case.has_data else prior_kl(case.block, reading)
    index = block_at(*(point or chosen_point(problem.settings)), case.block)
    truth = chequerboard(case.block).ravel()
    peaks = {
        name: _peak(prior(case.block, name, reading), values[..., index] if case.has_data else None)
        for name, values in draws.items()
    }
    cell = {
        "index": index,
        "name": problem.targets["velocity"].names[index],
        "truth": truth[index],
        "map": {name: peak for name, (peak, _) in peaks.items()},
        "plateau": {name: flat for name, (_, flat) in peaks.items()},
    }
    return {
        "stations": case.stations,
        "truth": truth,
        "kl": _mean_kl(found, exact) | {"blocks": found.kl, "lower_bounds": found.lower_bound},
        "cell": cell | _mean_kl(found, exact, index),
    }


def _mean_kl(found: Disagreement, exact: float | None, blocks: int | slice = slice(None)) -> dict[str, Any]:
    return {
        "estimate": float(np.mean(found.kl[blocks])),
        "noise_floor": float(np.mean(found.noise_floor[blocks])),
        "lower_bound": bool(np.any(found.lower_bound[blocks])),
        "exact": exact,
    }


def _sweep(problem: Problem, run: Run) -> list[dict[str, Any]]:
    rows = []
    for block in BLOCKS:
        exact = prior_kl(block, problem.settings.reading)
        unsampled = {"estimate": exact, "noise_floor": 0.0, "lower_bound": False, "exact": exact}
        rows.append({"block": block, "stations": 0} | unsampled)
        for case in problem.cases:
            if case.block == block:
                found = disagreement(*case.draws(run).values())
                rows.append({"block": block, "stations": len(case.stations)} | _mean_kl(found, None))
    return rows


def _peak(start: Density, draws: Array | None) -> tuple[float | None, bool]:
    """A marginal's MAP per unit velocity, and whether it tops a plateau, where chance places it.

    It comes from the smoothed draws, or without them from the prior, which may have none.
    """
    if draws is None:
        return start.mode, start.mode is None
    counts, edges = np.histogram(draws, 800, (start.lower, start.upper))
    step = edges[1] - edges[0]
    spread = min(draws.std(), np.ptp(np.percentile(draws, [25, 75])) / 1.34)
    density = gaussian_filter1d(counts.astype(float), max(1.0, 0.3 * spread / step))
    top = step * np.count_nonzero(density > 0.75 * density.max())
    return float(edges[density.argmax()] + step / 2), bool(top > _PLATEAU)


def kl_text(row: dict[str, Any]) -> str:
    """One of the findings' divergences, as words."""
    if row["exact"] is not None:
        return f"{row['exact']:.5g}"
    return f"{'at least ' if row['lower_bound'] else ''}{row['estimate']:.2f}"


def noise_text(row: dict[str, Any]) -> str:
    return "exact" if row["exact"] is not None else f"noise floor {row['noise_floor']:.3f}"


def cell_text(cell: dict[str, Any]) -> str:
    """The findings in the chosen block, as sentences."""
    peaks = [
        (
            "none (it is flat)"
            if peak is None
            else f"{peak:.2f}" + " (by chance, on a plateau)" * cell["plateau"][name]
        )
        + f" in {name}"
        for name, peak in cell["map"].items()
    ]
    return (
        f"The truth here is {cell['truth']:g} km/s. Per unit velocity, the MAP is {' and '.join(peaks)}. "
        f"KL is {kl_text(cell)} ({noise_text(cell)})."
    )


def sweep_table(rows: list[dict[str, Any]]) -> tuple[list[str], list[list[object]]]:
    """A sweep's header and rows."""
    body = [
        [f"{row['block']} × {row['block']}", row["stations"], kl_text(row), noise_text(row)] for row in rows
    ]
    return ["Blocks", "Stations", "Mean KL (nats)", "Precision"], body
