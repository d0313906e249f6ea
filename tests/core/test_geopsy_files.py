"""The forms that Geopsy, Dinver and swprepost write. Every number is made up."""

import gzip
import io
import tarfile

import numpy as np
import pytest

from bkcore.errors import InputError
from bkcore.files.columns import ColumnsNeeded
from bkcore.files.curves import parse_dispersion

FREQUENCY, VELOCITY, VARIATION = np.array([[2, 5, 20], [400, 250, 200], [0.05, 0.02, 0.1]])
DEVIATION = (1 / (1 - VARIATION) - 1 / (1 + VARIATION)) / VELOCITY / 2  # s/m
FACTOR = (1 + VARIATION + 1 / (1 - VARIATION)) / 2
LOG = "# Curve name:a.csv\n# Begin curve log\n# \n# End curve log\n"
BARS = "# | Frequency (Hz) | Slowness (s/m) | Stddev{} | Weight | \n"


def rows(template, errors=FACTOR):
    return "".join(template.format(*row) + "\n" for row in zip(FREQUENCY, 1 / VELOCITY, errors, strict=True))


def archive(contents, name="contents.xml"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as tar:
        member = tarfile.TarInfo(name)
        member.size = len(contents)
        tar.addfile(member, io.BytesIO(contents))
    return file.getvalue()


def target(version, modes=(0, 1), encoding="utf-8"):
    group, wave, tag, errors = {
        2: ("ModalCurveTarget", "polarisation", "StatPoint", DEVIATION),
        3: ("DispersionTarget", "polarization", "RealStatisticalPoint", FACTOR),
    }[version]
    point = f"<{tag}><x>{{}}</x><mean>{{}}</mean><stddev>{{}}</stddev><valid>true</valid></{tag}>"
    points = rows(point, errors) + point.format(1, 1, 1).replace("true", "false")
    curves = "".join(
        f"<ModalCurve><Mode><slowness>Phase</slowness><{wave}>Love</{wave}><index>{mode}</index></Mode>"
        f"{points}</ModalCurve>"
        for mode in modes
    )
    groups = "".join(f'<{group} type="{what}">{curves}</{group}>' for what in ("dispersion", "ellipticity"))
    return archive(f"<Dinver><TargetList>{groups}</TargetList></Dinver>".encode(encoding))


DINVER = {
    "text 2": LOG + BARS.format(" (s/m)") + rows("{} {} {} 1 ", DEVIATION),
    "text 2, no unit": BARS.format("") + rows("{} {} {} 1", DEVIATION),
    "text 3": LOG + BARS.format("") + rows("{} {} {} 1 1"),
    "text 3, rows switched off": BARS.format("") + rows("{} {} {} 3 1") + "1 0.1 1.1 1 0\n2 0.1 1.1 0 1",
    "target 2": target(2),
    "target 3": target(3),
    "target 3, UTF-16": target(3, encoding="utf-16"),
}


@pytest.mark.parametrize("form", DINVER)
def test_every_dinver_form_gives_the_same_curve_and_errors(form):
    curve = parse_dispersion(DINVER[form])
    np.testing.assert_allclose([curve.periods, curve.velocity], [1 / FREQUENCY, VELOCITY / 1000])
    np.testing.assert_allclose(curve.sigma, DEVIATION * VELOCITY**2 / 1000)
    assert (curve.wave, curve.kind) == (("love", "phase") if "target" in form else (None, None))


@pytest.mark.parametrize("nothing", [0, 1])
def test_a_target_without_errors_gets_the_default(nothing):
    curve = parse_dispersion(BARS.format("") + rows(f"{{}} {{}} {nothing} 1 1"))
    np.testing.assert_allclose(curve.sigma, 0.04 * curve.velocity)


def test_a_deviation_that_may_be_a_factor_or_a_velocity_is_asked_about():
    with pytest.raises(ColumnsNeeded, match="Stddev"):
        parse_dispersion("# | Frequency (Hz) | Velocity (m/s) | Stddev | Weight |\n2 400 1.05 1")


GPDC = "# Layered model 0: value=0\n# 2 Rayleigh dispersion mode(s)\n# Mode 0\n" + rows("{} {}")


def test_gpdc_gives_its_fundamental_and_leaves_the_kind_open():
    curve = parse_dispersion(GPDC + "# Mode 1\n9 0.001\n")
    np.testing.assert_allclose([curve.periods, curve.velocity], [1 / FREQUENCY, VELOCITY / 1000])
    assert (curve.wave, curve.kind) == ("rayleigh", None)


def test_swprepost_units_hold_unless_the_user_states_others():
    curve = parse_dispersion("#Frequency,Velocity,Velstd\n2,400,20")
    np.testing.assert_allclose([curve.periods, curve.velocity, curve.sigma], [[0.5], [0.4], [0.02]])
    in_km = "# Frequency,Velocity,Vel_Std\n2,3.5,0.1"
    with pytest.raises(InputError, match="units"):
        parse_dispersion(in_km)
    assert parse_dispersion(in_km, columns="frequency:Hz,velocity:km/s").sigma.tolist() == [0.1]


REFUSED = {
    "two models": (GPDC + GPDC.replace("model 0", "model 1"), "Line 7.*second model"),
    "ellipticity": (GPDC.replace("dispersion", "ellipticity"), "ellipticity"),
    "overtone": (target(3, modes=[1]), "only overtones"),
    "no mode": (target(3, modes=[""]), "exactly one mode"),
    "cut": (target(3)[:-40], "not a Dinver target"),
    "gzipped text": (gzip.compress(GPDC.encode()), "not a Dinver target"),
    "another archive": (archive(b"1 2", "curve.txt"), "not a Dinver target"),
    "entities": (archive(b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'), "not a Dinver target"),
    "too large": (gzip.compress(bytes(17_000_000), 1), "unpacks to more than 16 MB"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_names_the_cause(case):
    data, message = REFUSED[case]
    with pytest.raises(InputError, match=message):
        parse_dispersion(data)
