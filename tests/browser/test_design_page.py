import numpy as np
import pytest

LIMIT = ("density", "limit ε → 0")


def test_dragging_a_point_reshapes_the_answer_and_the_chains_follow(visit):
    page = visit("design?shape=0.5,0.5,0.5&epsilon=0.001")
    handle = page.tab.locator(".handle").last.bounding_box()
    page.tab.mouse.move(handle["x"] + 12, handle["y"] + 12)
    page.tab.mouse.down()
    page.tab.mouse.move(handle["x"] + 12, handle["y"] - 100, steps=5)
    page.tab.mouse.up()
    page.wait_finished()
    x, y = page.layer(*LIMIT)
    assert y[-2] > 2 * y[1]
    edges, heights = page.layer("density", "chains")
    assert np.average(edges, weights=heights) == pytest.approx(np.trapezoid(x * y, x), abs=0.03)
    page.tab.locator(".handle").first.press("ArrowUp")
    page.wait()
    assert page.layer(*LIMIT)[1][1] > y[1]


def test_a_mistake_keeps_the_last_good_plot(visit):
    page = visit("design?constraint=v2=v1^2/3&parametrisation=ln(V1), ln(V2)")
    before = page.layer(*LIMIT)
    assert "2.002" in page.text("finding")
    page.set("parametrisation", "v1, <b>v2</b>")
    assert "character 5 (v1, ▶<b>v2</b>)" in page.notices()[0]
    np.testing.assert_array_equal(page.layer(*LIMIT), before)
    page.set("parametrisation", "v1, v2")
    assert not page.notices()


def test_the_examples(visit):
    page = visit("design")
    for label, rise in [
        ("Polar coordinates", 5),
        ("Period and frequency", 100),
        ("Resistivity and conductivity", 1),
        ("Sphere: as an equator", 1),
    ]:
        page.click(label)
        _, y = page.layer(*LIMIT)
        assert y[-2] / y[1] == pytest.approx(rise, rel=1e-3)
        assert y.max() / y[-2] == pytest.approx(1, rel=1e-3)
    page.click("Sphere: as a meridian")
    x, y = page.layer(*LIMIT)
    assert y[1:-1] == pytest.approx(np.cos(x[1:-1]) / 2, abs=1e-3)
