"""The tomography's findings in words."""

from typing import Any

from .runs import with_error


def kl_text(row: dict[str, Any]) -> str:
    """One of the findings' divergences, as words."""
    if row["exact"] is not None:
        return f"{row['exact']:.5g}"
    return f"{'at least ' if row['lower_bound'] else ''}{row['estimate']:.2f}"


def joint_text(row: dict[str, Any]) -> str:
    """The divergence between the two whole posteriors."""
    if row["joint"] is None:
        return "not yet known"
    return with_error(row["joint"], row["joint_error"]) if row["joint_error"] else f"{row['joint']:.4g}"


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
        [f"{row['block']} × {row['block']}", row["stations"], joint_text(row), kl_text(row), noise_text(row)]
        for row in rows
    ]
    return ["Blocks", "Stations", "Joint KL (nats)", "Mean KL of a block", "Its precision"], body
