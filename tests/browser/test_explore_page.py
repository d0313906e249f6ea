import json

import numpy as np
import pytest
import xarray


def plotted_mean(page, label):
    x, y = page.layer("density", label)
    return np.trapezoid(x * y, x) / np.trapezoid(y, x)


def test_widgets_move_the_plotted_numbers_and_the_link(visit):
    page = visit("explore")
    assert plotted_mean(page, "limit ε → 0") == pytest.approx(1.951923, abs=1e-3)
    page.set("parametrisation", "Sum and product")
    page.set("path", "Quadratic")
    page.set("epsilon", 1e-5)
    assert plotted_mean(page, "limit ε → 0") == pytest.approx(1.428571, abs=1e-3)
    assert "magnified" in page.tab.locator("[data-chart=physical] .legend").text_content()
    page.wait_finished()
    assert plotted_mean(page, "chains") == pytest.approx(1.428571, abs=0.03)
    assert page.tab.url.endswith("explore?parametrisation=w&path=quadratic&epsilon=1e-05")
    page.set("constraint", "Gardner’s relation")
    assert page.widget("parametrisation").locator("option").all_text_contents() == ["Velocity", "Impedance"]
    v, density = page.layer("physical", "samples")
    assert (np.nan_to_num(v, nan=1) >= 1).all() and not (density < 1.4).any()  # none of the old run's


def test_a_wrong_value_in_a_link_is_named_as_text_and_the_others_are_kept(visit):
    page = visit("explore?constraint=v1%3Dv2&epsilon=<img src=x>&path=quadratic")
    assert page.notices() == ["“Band half-width ε” must be a number from 1e-06 to 1, not '<img src=x>'."]
    assert plotted_mean(page, "limit ε → 0") == pytest.approx(2.002564, abs=1e-3)


def test_pause_step_reset_and_run(visit):
    page = visit("explore")
    page.click("Reset")
    assert page.steps() == 0
    page.click("Step")
    one = page.steps()
    page.click("Step")
    assert page.steps() == 2 * one > 0
    page.tab.get_by_label("Speed").select_option("Slow")
    page.click("Run")
    page.wait(lambda: page.steps() > 500)
    page.click("Pause")
    paused = page.steps()
    page.tab.wait_for_timeout(400)
    assert (page.steps(), page.text("badge")) == (paused, "Paused: provisional")


def test_the_band_shrinks_by_itself_and_the_grid_opens_a_panel(visit):
    page = visit("explore?epsilon=0.0001")
    page.click("▶ Shrink")
    page.wait("location.search.includes('1e-06')")
    page.tab.mouse.click(*page.spot("grid", 2.5, 3.5))
    page.wait("location.search.includes('parametrisation=w&path=reciprocal')")
    assert "2.032" in page.text("finding")


def test_everything_can_be_taken_away(visit):
    page = visit("explore?seed=4")
    page.wait_finished()
    page.click("Share")
    steps = page.steps()
    assert f"--seed=4 --steps={steps}" in page.tab.locator("#share-command").text_content()
    page.click("Copy")
    assert page.tab.locator("#share-status").text_content() == "Copied."
    files = {kind: page.download(kind) for kind in ("csv", "nc", "svg", "png")}
    assert files["png"].read_bytes().startswith(b"\x89PNG")
    assert "Density along the constraint" in files["svg"].read_text()
    assert "limit ε → 0" in files["csv"].read_text()
    with xarray.open_datatree(files["nc"], engine="h5netcdf") as tree:
        assert json.loads(tree.posterior.attrs["provenance"])["steps"] == steps
        assert f"{float(tree.posterior['band'][..., 0].mean()):.4f}" in page.text("table")


def test_the_lesson_asks_reveals_and_moves_on_by_key(visit):
    page = visit("lesson/1?present=1")
    assert not page.tab.locator("[data-text=finding] > *").is_visible()
    page.wait("document.querySelector('#code').naturalWidth > 0")
    assert "slowness" not in page.tab.locator("[data-chart=density] .legend").inner_text()
    page.tab.keyboard.press("ArrowRight")
    page.wait("location.search.includes('revealed=1')")
    page.tab.reload()
    page.wait()
    assert "1.95" in page.tab.locator("#lesson-answer").text_content()
    page.tab.keyboard.press("ArrowRight")
    page.tab.wait_for_url("**lesson=2*")
    page.wait()
    assert page.tab.locator("#lesson-title").text_content().startswith("Step 2 of")
    assert page.tab.locator("#present").get_attribute("aria-pressed") == "true"
