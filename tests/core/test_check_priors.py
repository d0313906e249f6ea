"""The user's own relation, and chains whose number of layers varies, against answers worked out by hand."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from bkcore import InputError, check
from bkcore.files.samples import parse_samples

VS = np.random.default_rng(0).uniform(2, 4.5, 4000)
MUDROCK = "vp = 1.16 vs + 1.36"
BROCHER = np.polynomial.Polynomial([0.9409, 2.0947, -0.8206, 0.2683, -0.0251])


@pytest.mark.parametrize(
    ("answers", "weight"),
    [
        ({"relation": MUDROCK}, (1.16 * VS + 1.36) ** 2),
        ({"relation": "Vp=1.16*Vs+1.36; ρ = 0.32vp + 0.77", "other": "impedance"}, 1 / (1.16 * VS + 1.36)),
        ({"relation": "brocher"}, BROCHER(VS) ** 2),
        ({"relation": "brocher", "other": "log(vs), log(vp)"}, BROCHER(VS)),
        ({"relation": MUDROCK, "other": "vp/vs, vs, rho"}, VS),
        ({"relation": "R = 2/phi^2 + 1", "prior": "phi, R", "other": "log(R), phi"}, 2 / VS**2 + 1),
        ({"relation": MUDROCK, "constraint": "none", "other": "impedance"}, (1.16 * VS + 1.36) ** 0.25),
    ],
)
def test_the_weight_follows_from_the_relation(answers, weight):
    result = check(VS, **{"constraint": "imposed"} | answers)
    assert result.after.mean == pytest.approx([np.average(VS, weights=weight)], abs=1e-4)


def test_columns_of_slowness_take_the_same_ratio():
    result = check(1 / VS, sampled="slowness", constraint="imposed", relation=MUDROCK)
    assert result.after.mean == pytest.approx([np.average(1 / VS, weights=(1.16 * VS + 1.36) ** 2)], abs=1e-4)


def test_a_layer_may_have_several_free_variables():
    vp = VS[::-1] + 3
    samples = {"vs": VS, "vp": vp, "h": np.roll(VS, 9)}
    result = check(samples, constraint="imposed", relation="rho = 0.3*vp + 0.1*vs", other="impedance")
    assert result.after.mean[1] == pytest.approx(np.average(vp, weights=1 / vp), abs=1e-4)


@pytest.mark.parametrize(
    ("samples", "answers", "message"),
    [
        ({"vs": VS, "vp": 1.16 * VS + 1.36}, {"columns": "vs"}, "vp does not follow the relation"),
        ({"vp": VS}, {"relation": MUDROCK}, "chosen columns hold vp"),
        ({"vs": VS}, {"relation": "rho = 0.32*vp + 0.77", "other": "impedance"}, "chosen columns hold vs"),
        ({"ln_vs": np.log(VS)}, {}, "logarithms"),
        ({"slowness": 1 / VS}, {}, "set sampled to slowness"),
        (1000 * VS, {"relation": MUDROCK}, "m/s"),
        (1000 * VS, {"relation": "brocher"}, "m/s"),
        (VS, {"relation": "vp = sqrt(vs - 3)"}, "singular or undefined"),
        (VS, {"relation": "vp = 0*vs"}, "singular"),
        (VS, {"relation": "nafe"}, "must be gardner, brocher"),
        (VS, {"other": "slownes"}, "must be one of velocity"),
        (VS, {"other": "1/vs"}, "one formula for each of vp, vs, rho"),
        (VS, {"other": "vp, 2*vp, rho"}, "singular"),
        (VS, {"relation": "R = 1/phi"}, "Type the coordinates"),
    ],
)
def test_a_relation_that_cannot_be_meant_is_refused(samples, answers, message):
    with pytest.raises(InputError, match=message):
        check(samples, constraint="imposed", **answers)


def models(count=6000):
    """One to five layers, uniform on 2 to 5. Data of 3.5 ± 0.2 see the top one, and nothing sees the rest."""
    random = np.random.default_rng(1)
    sizes = random.integers(1, 6, count)
    vs = [np.r_[random.normal(3.5, 0.2), random.uniform(2, 5, size - 1)] for size in sizes]
    return vs, [np.sort(random.choice(np.arange(0, 60, 5.0), size, replace=False)) + 0.1 for size in sizes]


LAYERS, NUCLEI = models()
TABLE = pd.DataFrame([dict(enumerate(row)) for row in LAYERS])


def grid():
    depths = np.arange(60)
    return np.array(
        [vs[np.abs(z - depths[:, None]).argmin(axis=1)] for vs, z in zip(LAYERS, NUCLEI, strict=True)]
    )


def ragged_text():
    return parse_samples("\n".join(" ".join(map(str, row)) for row in LAYERS).encode())


def bayesbay():
    sizes = list(map(len, LAYERS))
    return {"voronoi.n_dimensions": sizes, "voronoi.discretization": NUCLEI, "voronoi.vs": LAYERS}


def bayhunter():
    rows = pd.DataFrame([dict(enumerate(np.r_[pair])) for pair in zip(LAYERS, NUCLEI, strict=True)]).reindex(
        columns=range(42)
    )
    np.save(file := io.BytesIO(), rows.to_numpy(np.float32))
    return parse_samples(file.getvalue())


FORMS = {
    "lists": lambda: LAYERS,
    "padded with NaN": TABLE.to_numpy,
    "padded with zeros": lambda: TABLE.fillna(0).to_numpy(),
    "csv": lambda: parse_samples(TABLE.add_prefix("vs").to_csv().encode()),
    "after their number": lambda: [np.r_[len(row), row] for row in LAYERS],
    "ragged text": ragged_text,
    "json": lambda: parse_samples(json.dumps({"vs": [list(row) for row in LAYERS]}).encode()),
    "bayesbay by chain": lambda: {"v.vs": [LAYERS[:3000], LAYERS[3000:]]},
    "bayhunter": bayhunter,
    "grid": grid,
    "rounded grid": lambda: grid().round(3),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_layer_is_weighted_once_by_normalised_priors(form):
    samples = FORMS[form]()
    with pytest.raises(InputError, match=r"from 1 to 5 layers.*Set bounds"):
        check(samples)
    table = check(samples, bounds=(2, 5)).table()
    # The unseen layers average to a weight of one, so only the top layer moves, and their number does not.
    top = np.linspace(2, 5, 3001)
    exact = (np.average(top, weights=np.exp(-((top - 3.5) ** 2) / 0.08) / top**2) - 3.5) / 0.2
    for row, shift in ((table.iloc[0], exact), (table.loc["layers"], 0)):
        assert abs(row["shift (sd)"] - shift) < 3 * row["shift error"] < 0.07


@pytest.mark.parametrize("answers", [{"exponent": 2}, {"constraint": "imposed", "relation": MUDROCK}])
def test_the_number_of_layers_moves_when_the_data_see_every_layer(answers):
    sizes = np.random.default_rng(2).integers(1, 5, 20_000)
    noise = np.random.default_rng(3).normal(4.2, 0.01, (len(sizes), 4))
    result = check([row[:size] for row, size in zip(noise, sizes, strict=True)], bounds="2,5", **answers)
    prior = np.polynomial.Polynomial([0, 1] if "exponent" in answers else [1.36, 1.16]) ** 2
    odds = prior(4.2) * 3 / (prior.integ()(5) - prior.integ()(2))
    assert result.after.mean[-1] == pytest.approx(
        np.average([1, 2, 3, 4], weights=odds ** np.arange(4)), abs=0.03
    )


def test_voronoi_models_are_reported_at_depths():
    result = check(bayesbay(), bounds=(2, 5))
    name = [name for name in result.names if name.startswith("vs at ")][3]
    at_depth = grid()[:, int(name.split()[-1])]
    assert result.table().loc[name, "mean before"] == pytest.approx(at_depth.mean())


def test_layers_that_cannot_be_counted_or_bounded_are_refused():
    with pytest.raises(InputError, match=r"outside the bounds 2\.5 to 5"):
        check(LAYERS, bounds=(2.5, 5))
    with pytest.raises(InputError, match="cannot be normalised"):
        check(LAYERS, bounds=(0, 5))
    with pytest.raises(InputError, match="several numbers for each layer"):
        check([np.r_[vs, z[1:]] for vs, z in zip(LAYERS, NUCLEI, strict=True)])
    with pytest.raises(InputError, match="interpolated"):
        check(np.linspace(VS, VS[::-1], 20).T)


def test_rounding_is_not_taken_for_a_grid():
    smooth = (VS[:, None] + np.random.default_rng(1).normal(0, 0.02, (len(VS), 6))).round(2)
    assert check(smooth, 0.1, "*").factor.total == pytest.approx(np.log(smooth).sum(axis=1))


@pytest.mark.parametrize("column", [0, 4])
def test_a_cell_that_cannot_be_read_is_not_padding(column):
    table = TABLE.add_prefix("vs").astype(object)
    table.iloc[TABLE[4].last_valid_index(), column] = "#DIV/0!"
    with pytest.raises(InputError, match="#DIV/0!"):
        check(parse_samples(table.to_csv().encode()), bounds=(2, 5))
