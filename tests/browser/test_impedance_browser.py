import numpy as np
import pytest


def mean(x, y):
    x, y = np.asarray(x), np.asarray(y)
    return np.trapezoid(x * y, x) / np.trapezoid(y, x)


def drawn_mean(page, chart, label):
    x, y = (np.array(each, dtype=float) for each in page.layer(chart, label))
    return mean(x[np.isfinite(x)], y[np.isfinite(x)])


def test_the_chains_settle_on_the_exact_curves(visit):
    page = visit("impedance")
    page.wait_finished()
    for name, exact in (("velocity", 2.4081), ("impedance", 2.3407)):
        assert drawn_mean(page, f"posterior_{name}", "posterior") == pytest.approx(exact, abs=1e-3)
        assert drawn_mean(page, f"posterior_{name}", "samples") == pytest.approx(exact, abs=0.025)


def test_two_layers_have_a_ridge_and_a_link(visit):
    page = visit("impedance")
    page.set("layers", "Both layers")
    page.wait_finished()
    assert "ridge v₂/v₁ = 2.5997" in page.text("minima")
    assert np.ravel(page.layer("pair_impedance", "mean")) == pytest.approx([1.2380, 2.4845], abs=1e-3)
    page.wait(lambda: "layers=2" in page.tab.url)


def test_a_datum_that_nothing_fits_is_called_so(visit):
    assert "No model" in visit("impedance?datum=-0.5&sigma=0.05").text("warning")
