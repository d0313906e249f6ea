"""The "Am I affected?" page in a real browser."""

import numpy as np
import pytest

DRAWS = np.random.default_rng(0).uniform(0.5, 2.5, (5000, 2))
IMPOSED = "Yes: a prior on all three, then tied"
MARKUP = "<img src=x onerror=alert(1)>"


def test_the_answers_set_the_direction_and_one_click_loads_the_papers_case(visit):
    page = visit("check")
    assert "synthetic" in page.text("source")
    assert "conditioned on nothing" in page.text("reading")
    assert page.layer("shift", "shift")[1][-1] < -0.4
    page.set("constraint", IMPOSED)
    assert page.layer("shift", "shift")[1][-1] > 0.4
    page.click("Load the example: the paper's case")
    assert page.layer("profile", "the other prior")[1][-1] == pytest.approx(3.80, abs=0.04)


def test_an_upload_is_reweighted_shown_as_text_and_outlives_a_bad_one(visit):
    page = visit("check?exponent=2")
    rows = [f"{MARKUP},h", *(f"{v},{h}" for v, h in DRAWS)]
    page.upload(f"{MARKUP}.csv", "\n".join(rows).encode())
    page.set("columns", "1")
    page.set("parameter", MARKUP)
    page.set("exceeds", 1.5)
    assert page.layer("profile", "the other prior")[1] == pytest.approx([1.887], abs=0.03)
    assert page.layer("claim", "the other prior")[1] == pytest.approx([0.790], abs=0.02)
    assert all(MARKUP in page.text(slot) for slot in ("source", "finding", "verdict", "table"))
    assert page.tab.locator("img[src=x]").count() == 0

    page.upload("ragged.csv", "\n".join([*rows, "1,2,3"]).encode())
    page.wait("document.querySelector('#notices p')")
    assert "Line 5002 has 3 cells" in page.notices()[0]
    assert "5,000 draws" in page.text("source")
    assert "synthetic" in visit("check").text("source")


def test_unreliable_weights_hide_the_shifts(visit):
    page = visit("check?exponent=40")
    assert "Run the inversion again" in page.text("finding")
    assert page.tab.locator("[data-chart=shift] > *").is_hidden()
    assert "mean after" not in page.text("table")


def test_the_page_asks_what_a_file_does_not_say(visit):
    page = visit("check")
    counts = np.random.default_rng(1).integers(1, 4, len(DRAWS))
    page.upload(
        "run.csv",
        "\n".join(["n,vs,h", *(f"{n},{v},{h}" for n, (v, h) in zip(counts, DRAWS, strict=True))]).encode(),
    )
    assert "Does column n" in page.text("finding")
    page.click("It holds the weights")
    page.click("vs")
    assert page.layer("profile", "your prior")[1] == pytest.approx([np.average(DRAWS[:, 0], weights=counts)])
    page.set("constraint", IMPOSED)
    page.set("relation", "Brocher")
    assert "0.9409" in page.text("reading")
