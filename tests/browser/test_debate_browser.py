import numpy as np

# control, its new value, the text that answers, and a number that must then be in it
MOVES = [
    ("slices", 80, "slices", "0.250 and 0.250"),
    ("wait", 2, "waiting", "0.750"),
    ("time_2", 1.0, "equal", "0.0558"),
    ("time_2", 0.75, "equal_table", "1.3522"),
    ("correlation", 0, "similar", "1.7802"),
    ("data_power", 0, "data", "1.6228"),
    ("slope", 2, "hierarchy", "0.6992"),
    ("sigma", 0.05, "assumed_noise", "1.7031"),
    ("block", "4 × 4 cells", "fading", "0.922"),
]


def test_each_demonstration_answers_its_controls_and_the_link_keeps_them(visit):
    page = visit("debate")
    for control, value, slot, number in MOVES:
        assert number not in page.text(slot)
        page.set(control, value)
        assert number in page.text(slot)
    page.wait("location.search.includes('block=4')")  # The address follows after a pause.
    again = visit("debate" + page.tab.evaluate("() => location.search"))
    for _, _, slot, _ in MOVES:
        assert again.text(slot) == page.text(slot)


def test_the_slope_moves_the_drawn_posterior_and_not_the_prior(visit):
    page = visit("debate")
    prior, posterior = page.layer("scales", "prior of each"), page.layer("scales", "posterior of δ")
    page.set("slope", 3)
    np.testing.assert_array_equal(page.layer("scales", "prior of each"), prior)
    assert np.abs(np.subtract(page.layer("scales", "posterior of δ"), posterior)).max() > 0.1
