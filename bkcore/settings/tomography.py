"""Settings of the travel-time tomography."""

from ..parametrisations import PARAMETRISATIONS, suited
from .fields import Settings, choice, flag, integer, number, seed, text

MOST_STATIONS = 32


class TomographySettings(Settings):
    stations: int = integer(16, 0, MOST_STATIONS, label="Stations", help="How many stand on the ring.")
    layout: str = choice(
        "ring",
        {"ring": "Ring", "corner": "Uneven: along two edges", "cluster": "Uneven: a cluster"},
        label="Layout",
        help="A ring, or a fixed layout that covers the lower right best.",
    )
    positions: str = text(
        "",
        40 * MOST_STATIONS,
        label="Own stations",
        help="Stations as x,y;x,y;… in km from 0 to 8. They replace the layout.",
    )
    block: int = choice(
        4, {2: "2 × 2 cells", 4: "4 × 4 cells"}, label="Blocks", help="Cells along the side of a block."
    )
    reading: str = choice(
        "tie",
        {"tie": "Tied", "average": "Averaged"},
        label="Cells of a block are",
        help="Tying conditions the prior on equal cells; averaging replaces them by their mean.",
    )
    sigma: float = number(
        0.1, 0.02, 2.0, label="Error σ", help="Assumed error of each travel time.", unit="s", log=True
    )
    cell: str = text(
        "3.25,3.25", 50, label="Chosen cell", help="A point x,y in km whose marginals are shown."
    )
    sweep: bool = flag(
        False,
        label="Sweep the station count",
        help="Compare rings of 0 to 16 stations, for both block sizes.",
    )
    seed: int = seed()
    other: str = choice(
        "slowness",
        {name: PARAMETRISATIONS[name].label for name in suited(velocity=True)[1:] if name != "power"},
        label="Compare velocity with",
        help="The other variable in which cells are grouped.",
    )

    @property
    def parametrisations(self) -> tuple[str, str]:
        return "velocity", self.other
