import re

import holoviews as hv
import numpy as np
import pytest

from bkapp.pages.debate import PAGE
from bkcore.settings.fields import kind_of

FIELDS = PAGE.settings.fields()
SLIDERS = [name for name, field in FIELDS.items() if kind_of(field) in ("Number", "Integer")]


@pytest.mark.parametrize("seed", range(8))
def test_the_sliders_ends_draw_finite_charts_and_numbers(seed):
    generator = np.random.default_rng(seed)
    values = {name: generator.choice(FIELDS[name].bounds) for name in SLIDERS}
    view, _ = PAGE.finished_view(PAGE.settings(**values, edit=seed % 2 == 1, block=2 + 2 * (seed // 4)))
    assert not re.search(r"\b(nan|inf)\b", " ".join(view.texts.values()))
    for chart in view.charts.values():
        for x, y in (each.array().T for each in chart.elements if isinstance(each, hv.Curve | hv.Points)):
            assert np.isfinite(y[~np.isnan(x)]).all(), chart.title


def test_a_slider_redraws_only_its_own_demonstration():
    before, after = (PAGE.finished_view(PAGE.settings(slope=slope))[0].charts for slope in (1, 2))
    assert {name for name in before if before[name] is not after[name]} == {"model", "scales"}


def test_the_python_repeats_the_pages_numbers():
    settings, scope = PAGE.settings(time_1=0.7, tie=0.1, slope=3), {}
    exec(PAGE.python(settings, None), scope)
    texts = PAGE.finished_view(settings)[0].texts
    assert all(f"{each.mean:.4f}" in texts["similar"] for each in scope["similar"])
    assert f"{scope['scales'].mean:.4f}" in texts["hierarchy"]
