"""Dinver's .target file: a gzipped tar archive that holds contents.xml."""

import gzip
import io
import tarfile
import zlib
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser, fromstring

import numpy as np

from ..errors import InputError
from .dialect import shown
from .geopsy import relative_error
from .labels import KINDS, WAVES, Label
from .limits import CURVE
from .picks import Picks

_DAMAGED = (OSError, EOFError, zlib.error, tarfile.TarError, ParseError, LookupError, ValueError)
_NOT_A_TARGET = (
    "This gzip file is not a Dinver target, or is damaged. Unpack it, or export the curve as text."
)


class _PlainTree(TreeBuilder):
    def doctype(self, *_: object) -> None:
        """Dinver writes none, and its entities could unpack past any limit."""
        raise InputError(_NOT_A_TARGET)


def is_target(data: bytes) -> bool:
    return data.startswith(b"\x1f\x8b")


def read_target(data: bytes) -> Picks:
    """The dispersion curves of a target of version 2 or 3."""
    picks = Picks()
    picks.note("Read as a Dinver target: frequencies in Hz, slownesses in s/m.")
    count = 0
    for curve in _contents(data).iterfind(".//*[@type='dispersion']/ModalCurve"):
        label = _label(curve)
        for point in curve.iterfind("*[mean]"):
            count += 1
            CURVE.check_shape(count, 0)
            if "false" in (curve.findtext("enabled"), point.findtext("valid")):
                picks.leave_out("marked as not valid")
            else:
                picks.add(f"Point {count}", label, *_measurement(point, count))
    return picks


def _contents(data: bytes) -> Element:
    most = 8 * CURVE.values + 1
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(most)
        CURVE.check_unpacked(len(unpacked))
        with tarfile.open(fileobj=io.BytesIO(unpacked), mode="r:") as archive:
            member = archive.getmember("contents.xml")
            file = archive.extractfile(member) if member.isfile() else None
            return fromstring(file.read(most) if file else b"", XMLParser(target=_PlainTree()))
    except InputError:
        raise
    except _DAMAGED as error:
        raise InputError(_NOT_A_TARGET) from error


def _label(curve: Element) -> Label:
    modes = curve.findall("Mode")
    if len(modes) != 1 or not (index := modes[0].findtext("index", "").strip()[:3]).isdecimal():
        raise InputError(
            f"The curve {shown(curve.findtext('name', ''))} is not assigned to exactly one mode. "
            "Give it one in Dinver."
        )
    wave = modes[0].findtext("polarization") or modes[0].findtext("polarisation", "")
    return Label(WAVES.get(wave.lower()), KINDS.get(modes[0].findtext("slowness", "").lower()), int(index))


def _measurement(point: Element, count: int) -> tuple[float, float, float]:
    """Period, velocity and error. Version 2 calls its points StatPoint, and gives deviations in s/m."""
    try:
        frequency, slowness, deviation = np.array(
            [float(point.findtext(tag, "")) for tag in ("x", "mean", "stddev")]
        )
    except ValueError:
        raise InputError(f"Point {count} lacks a frequency, a slowness or a deviation.") from None
    velocity = 1e-3 / slowness if slowness else 0.0
    relative = deviation / slowness if point.tag == "StatPoint" else relative_error(deviation)
    return float(1 / frequency), float(velocity), float(relative * velocity)
