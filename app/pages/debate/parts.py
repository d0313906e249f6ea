"""What the debate's demonstrations draw alike."""

from collections.abc import Mapping, Sequence

from bkcore.arrays import Array
from bkcore.problems.debate.cells import BOUNDS
from bkcore.problems.quadrature import Tabulated

from ..charts.builders import round_up
from ..charts.model import Axis, Chart, Line, Mark

VELOCITY = Axis("Velocity (km/s)", *BOUNDS)
REMEMBERED = 32  # views of each demonstration; moving one slider then redraws only its own


def posteriors(
    title: str, curves: Mapping[str, tuple[Tabulated, str]], beneath: Sequence[Mark] = ()
) -> Chart:
    """Densities of a velocity, each given by its label with a colour."""
    top = round_up(1.05 * max(curve.pdf.max() for curve, _ in curves.values()))
    lines = [line(curve.x, curve.pdf, colour, label) for label, (curve, colour) in curves.items()]
    means = "; ".join(f"{label} {curve.mean:.4f}" for label, (curve, _) in curves.items())
    y = Axis("Density (per km/s)", 0, top)
    return Chart(title, VELOCITY, y, [*beneath, *lines], f"Mean velocities in km/s: {means}.")


def line(x: Array, y: Array, colour: str, label: str) -> Line:
    """A curve that differs from its neighbours in dash as well as in colour."""
    return Line(x, y, colour, label, width=2.5, dash={"accent": "long", "muted": "short"}.get(colour))
