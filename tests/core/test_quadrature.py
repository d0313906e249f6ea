import numpy as np
import pytest

from bkcore.problems.quadrature import gaussian, marginals, minimum, nodes, normalised


def test_a_gaussian_gives_back_its_mass_mean_and_sd():
    grid = nodes(-4.0, 6.0)
    density = normalised(grid, 3 * gaussian(grid.x - 1, 0.5))
    assert (density.mass, density.mean, density.sd) == pytest.approx((3, 1, 0.5))


def test_marginals_come_in_the_order_of_the_axes():
    grid = nodes(0.0, 1.0)
    first, second = marginals(grid, np.outer(grid.x, np.ones_like(grid.x)))
    assert (first.mean, second.mean) == pytest.approx((2 / 3, 1 / 2))


def test_a_minimum_is_found_inside_the_box_and_on_its_edge():
    found = minimum(lambda x, y: (x - np.pi / 4) ** 2 + y, [(0, 1), (2, 3)])
    assert found == pytest.approx((np.pi / 4, 2), abs=1e-7)
