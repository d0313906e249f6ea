import numpy as np
import pytest

from bkcore.bands.drawing import knots
from bkcore.problems import band
from bkcore.settings.band import BandSettings


def errors_off(settings, exact):
    run = band.start(band.prepare(settings)).completed()
    summary = run.summaries["band"]
    assert run.converged
    return abs(summary.mean[0] - exact.mean) / summary.mcse[0], summary.sd[0] / exact.sd


@pytest.mark.parametrize(
    "settings",
    [
        BandSettings("v1=2v2", "slowness", epsilon=1.0),
        BandSettings("v1=2v2", "w", "quadratic", 1e-6),
        BandSettings("v1=2v2", "w", "perpendicular", 1e-3),
        BandSettings("v1=2v2", "w", epsilon=1e-6, mirror=True),
        BandSettings("v2=1.5", "w", epsilon=1e-6),
        BandSettings("v1=v2", "w", "reciprocal", 1e-6),
        BandSettings("gardner", "impedance", epsilon=0.03),
        BandSettings("block-4x4", "slowness", epsilon=1e-6),
        BandSettings("block-2x2", "slowness", epsilon=0.3),
        BandSettings("block-4x4", "slowness", reading="average"),
        BandSettings("v1 = 0", "v1, v2", epsilon=0.1, prior="cos(v2)", box="-1, 1, -pi/4, 1.5"),
        BandSettings("v2 = v1^2/3", epsilon=0.01, shape="1,0.1,0.6"),
    ],
    ids=lambda settings: " ".join(map(str, settings.changes().values())),
)
def test_chains_in_the_band_agree_with_the_exact_density(settings):
    mean_error, sd_ratio = errors_off(settings, band.prepare(settings).exact)
    assert mean_error < 4
    assert sd_ratio == pytest.approx(1, abs=0.1)


def test_chains_disagree_with_another_parametrisation():
    settings = BandSettings("v1=2v2", "slowness", epsilon=1e-6)
    assert errors_off(settings, band.prepare(settings.replace(parametrisation="log")).exact)[0] > 8


@pytest.mark.parametrize("constraint", ["v1=2v2", "v2 = v1^2/3", "v1 = 1.2"])
def test_drawn_coordinates_yield_the_drawing_and_can_be_typed_back(constraint):
    heights = np.array([0.03, 1, 0.03, 0.5, 0.52, 0.9, 0.1, 1, 0.2])
    exact = band.prepare(BandSettings(constraint, shape=",".join(map(str, heights)))).exact
    density = exact.pdf(knots(exact.space.curve, heights.size))
    assert density / density[1] == pytest.approx(heights, abs=5e-4)
    assert not exact.space.folds
    assert (
        band.prepare(BandSettings(constraint, exact.space.parametrisation.formulas)).exact.mean == exact.mean
    )
