"""Random typed problems against SciPy, which is told where the spikes are.

Its derivatives are complex steps, and its bands' edges come from Brent's method.
"""

import random

import numpy as np
import pytest
from scipy.integrate import quad_vec
from scipy.optimize import brentq
from scipy.special import erf

from bkcore import InputError, conditional

LOW, HIGH = 0.5, 2.5
NAMES = {name: getattr(np, name) for name in ("sin", "cos", "exp", "log", "sqrt", "tanh", "arctan")}
POSITIVE = ["exp({a}*{u})", "(2+sin({k}*{u}))", "1/({b}+({u})**2)", "sqrt({b}+({u})**2)", "(2+tanh({k}*{u}))"]
RISING = ["{v}", "-1/{v}", "log({v})", "{v}**{b}", "exp({b}*{v})", "arctan({v})", "({v}+0.1*sin(3*{v}))"]
CURVES = ["{b}*v1", "{b}/v1+0.3", "1.5+{a}*sin({k}*v1)", "0.4+{b}*v1**2/3", "1.5+{a}*tanh(40*(v1-1.2))"]
SPELLINGS = ["v2={f}", "v2/({f})=1", "1/v2=1/({f})", "log(v2)=log({f})", "v1*v2**3=v1*({f})**3"]


def function(text):
    return eval(f"lambda v1, v2=0.0: {text} + 0*v1", dict(NAMES))


def gradient(formula, x, y):
    return formula(x + 1e-30j, y).imag * 1e30, formula(x, y + 1e-30j).imag * 1e30


class Problem:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.curve = self.pick(CURVES)
        self.equation = self.random.choice(SPELLINGS).format(f=self.curve)
        self.height = function(self.curve)
        x = np.linspace(LOW, HIGH, 2001)
        self.points = [
            brentq(lambda v, edge=edge: self.height(v) - edge, x[index], x[index + 1])
            for edge in (LOW, HIGH)
            for index in np.flatnonzero(np.diff(self.height(x) > edge))
        ]
        # A spike on the curve, from a tenth to a millionth wide, holds a good share of the probability.
        self.centre = round(self.random.choice(x[np.abs(self.height(x) - 1.5) < 0.99]), 3)
        self.width = float(f"{10 ** self.random.uniform(-6, -1):.1e}")
        self.spike = f"exp(-((v1-{self.centre})/{self.width})**2)/{self.width}"
        self.points += list(self.centre + self.width * np.array([-6, -2, 0, 2, 6]))

    def pick(self, forms, **names):
        numbers = {"a": (-0.9, 0.9), "b": (0.5, 1.8), "k": (1, 9)}
        values = {name: round(self.random.uniform(*bounds), 2) for name, bounds in numbers.items()}
        return self.random.choice(forms).format(**values, **names)

    def positive(self, *arguments):
        inner = self.random.choice(arguments)
        if self.random.random() < 0.3:
            inner = f"arctan({self.pick(POSITIVE, u=inner)})"
        return self.pick(POSITIVE, u=inner)

    def moments(self, weight):
        points = [each for each in self.points if LOW < each < HIGH]
        sums = quad_vec(lambda x: weight(x) * x ** np.arange(3), LOW, HIGH, points=points, epsrel=1e-7)[0]
        mean = sums[1] / sums[0]
        return mean, np.sqrt(sums[2] / sums[0] - mean**2)


def limit_case(seed):
    problem = Problem(seed)
    prior = f"{problem.positive('v1', 'v2', 'v1*v2', '(v1-v2)')}+{problem.spike}"
    first = problem.pick(RISING, v="v1")
    second = f"{problem.pick(RISING, v='v2')}*{problem.positive('v1')}"
    path = problem.random.choice(["linear", "perpendicular", "inverse", "typed"])
    miss = function("{}-({})".format(*problem.equation.split("=")))
    n1, n2, density = map(function, (first, second, prior))

    def weight(x):
        y, slope = problem.height(x), gradient(problem.height, x, 0.0)[0]
        if not LOW <= y <= HIGH:
            return 0.0
        (n1_x, _), (n2_x, n2_y) = gradient(n1, x, y), gradient(n2, x, y)
        width = {
            "linear": 1 / n2_y,
            "perpendicular": np.hypot(n1_x, n2_x + n2_y * slope) / (n1_x * n2_y),
            "inverse": 1.0,
            "typed": 1 / gradient(miss, x, y)[1],
        }[path]
        return density(x, y) * abs(width)

    return (problem.equation, f"{first}, {second}", path, None), prior, problem.moments(weight)


def band_case(seed):
    """The prior has a ridge along v1 as well, whose integral across the band is an error function."""
    problem = Problem(seed)
    epsilon = float(f"{10 ** problem.random.uniform(-5, 0):.1e}")
    level, width = round(problem.random.uniform(0.6, 2.4), 2), problem.random.choice([0.3, 0.01, 1e-3])
    along = f"({problem.positive('v1')}+{problem.spike})"
    prior = f"{along}*(1+exp(-((v2-{level})/{width})**2)/{width})"
    second = problem.pick(RISING, v="v2")
    n2, density = function(second.replace("v2", "v1")), function(along)
    x = np.linspace(LOW, HIGH, 2001)
    for y in (LOW, HIGH, *np.clip(level + width * np.array([-6, -2, 2, 6]), LOW, HIGH)):
        for side in (-epsilon, epsilon):
            gap = lambda v, y=y, side=side: n2(problem.height(v)) + side - n2(y)  # noqa: E731
            problem.points += [brentq(gap, x[i], x[i + 1]) for i in np.flatnonzero(np.diff(gap(x) > 0))]

    def weight(x):
        targets = np.clip(n2(problem.height(x)) + np.array([-epsilon, epsilon]), n2(LOW), n2(HIGH))
        edges = np.array([brentq(lambda y, t=t: n2(y) - t, LOW, HIGH, xtol=1e-15) for t in targets])
        return density(x) * np.diff(edges + np.sqrt(np.pi) / 2 * erf((edges - level) / width))[0]

    coordinates = f"{problem.pick(RISING, v='v1')}, {second}"
    return (problem.equation, coordinates, "linear", epsilon), prior, problem.moments(weight)


@pytest.mark.parametrize(("case", "count"), [(limit_case, 60), (band_case, 25)])
def test_an_answer_is_scipys_and_few_are_refused(case, count):
    refused = []
    for seed in range(count):
        arguments, prior, (mean, sd) = case(seed)
        try:
            result = conditional(*arguments, prior=prior)
        except InputError as error:
            refused.append((seed, str(error)))
        else:
            assert (result.mean, result.sd) == pytest.approx((mean, sd), abs=2e-5 * sd), (arguments, prior)
    assert len(refused) <= count // 10, refused
