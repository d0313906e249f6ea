"""Writing results, with what is needed to make them again."""

import csv
import io
import json
from collections.abc import Iterable, Sequence
from typing import Any

from .. import __version__
from ..sampling.run import Run
from ..settings.fields import Settings

FORMAT = 1


def provenance(settings: Settings, run: Run | None) -> dict[str, Any]:
    facts = {
        "program": "bk-explorer",
        "version": __version__,
        "format": FORMAT,
        "settings": settings.values(),
    }
    return facts | (
        {"steps": run.steps, "converged": run.converged, "warming_up": run.warming_up} if run else {}
    )


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]], facts: dict[str, Any]) -> bytes:
    """A table under one comment line of JSON. The byte-order mark tells a spreadsheet that it is UTF-8."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow([f"# {json.dumps(facts)}"])
    writer.writerows(
        [_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows)
    )
    return out.getvalue().encode("utf-8-sig")


def _as_text(cell: str) -> str:
    """An apostrophe stops a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def netcdf_bytes(run: Run, facts: dict[str, Any]) -> bytes:
    """The draws in ArviZ's layout: in the group "posterior", a variable for each parametrisation."""
    draws = run.posterior()
    draws.attrs.update(inference_library="bk-explorer", inference_library_version=__version__)
    draws.attrs["provenance"] = json.dumps(facts)
    group = "warmup_posterior" if run.warming_up else "posterior"
    return bytes(draws.to_netcdf(group=group, engine="h5netcdf"))
