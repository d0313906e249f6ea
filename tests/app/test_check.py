"""The "Am I affected?" question, from the command line and on the page, without a browser."""

import json

import numpy as np
import pytest

from bkapp.cli import main
from bkapp.exports import export
from bkapp.pages import load
from bkapp.pages.base import Upload
from bkapp.pages.check import PAGE
from bkcore.files.samples import as_samples, parse_samples
from bkcore.problems import affected, surface_waves
from bkcore.settings.check import CheckSettings
from bkcore.settings.surface_waves import SurfaceWaveSettings

DRAWS = np.random.default_rng(0).uniform(0.5, 2.5, (4000, 2))


def as_csv(draws, header="v,h"):
    return "\n".join([header, *(",".join(map(str, row)) for row in draws)])


def drawn(text, **settings):
    settings = CheckSettings(**settings)
    return PAGE.draw(settings, PAGE.prepare(settings, Upload("<b>run</b>.csv", text.encode())))


@pytest.mark.parametrize(
    ("answers", "exponent"),
    [
        ({}, -2),
        ({"other": "log"}, -1),
        ({"other": "impedance"}, 0.25),
        ({"constraint": "imposed"}, 2),
        ({"constraint": "imposed", "other": "impedance"}, -1),
        ({"constraint": "imposed", "other": "log"}, 1),
        ({"constraint": "imposed", "prior": "slowness", "other": "impedance"}, -3),
        ({"sampled": "slowness", "prior": "slowness", "other": "velocity"}, -2),
        ({"exponent": 0.5}, 0.5),
    ],
)
def test_the_exponent_follows_from_the_answers(answers, exponent):
    assert affected.exponent_for(CheckSettings(**answers)) == exponent


def test_reweighting_the_velocity_run_gives_the_direct_impedance_run():
    result = affected.assess(affected.example(), CheckSettings(constraint="imposed", other="impedance"))
    run = surface_waves.start(surface_waves.prepare(SurfaceWaveSettings(seed=7))).completed()
    direct = run.summaries["impedance"]
    error = np.hypot(direct.mcse, result.after.sd / np.sqrt(result.ess / 2))
    assert (abs(result.after.mean - direct.mean) < 4 * error).all()
    assert result.before.mean[-1] - direct.mean[-1] > 5 * error[-1]  # Unweighted, it would fail.
    np.testing.assert_allclose(result.after.sd, direct.sd, rtol=0.08)


def test_the_command_prints_json(tmp_path, capsys):
    path = tmp_path / "run.csv"
    path.write_text(as_csv(DRAWS))
    assert main(["check", str(path), "--exponent", "2", "--columns", "v", "--exceeds", "1.5", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["reliable"] and result["pareto_k"] < 0.5 and result["ess"] > 2000
    assert result["before"]["mean"] == pytest.approx(DRAWS.mean(axis=0))
    assert result["after"]["mean"] == pytest.approx([1.887, 1.5], abs=0.03)
    chances = dict(zip(result["claim"]["exponents"], result["claim"]["probability"], strict=True))
    assert chances[2] == pytest.approx((2.5**3 - 1.5**3) / (2.5**3 - 0.5**3), abs=0.02)

    assert main(["check", str(path), "--exponent", "-90", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["reliable"], result["after"], result["shift"]) == (False, None, None)


def test_the_command_prints_a_table_or_one_message(tmp_path, capsys):
    path = tmp_path / "run.csv"
    path.write_text(as_csv(DRAWS))
    assert main(["check", str(path)]) == 0
    printed = capsys.readouterr().out
    assert "ordinary prior sensitivity" in printed and "shift (sd)" in printed
    path.write_text(as_csv(DRAWS) + "\n0,1")
    assert main(["check", str(path), "--exponent", "2"]) == 2
    assert "Line 4002, column 'v': 0 is not positive" in capsys.readouterr().err


def test_the_page_keeps_a_file_whose_columns_need_picking():
    text = as_csv(DRAWS - [0, 1])
    assert "not positive" in drawn(text).texts["finding"]
    assert "moves v most" in drawn(text, columns="v", parameter="vs15").texts["finding"]


def test_the_page_shows_nothing_shifted_when_the_weights_fail():
    view = drawn(as_csv(DRAWS), exponent=-90)
    assert "Run the inversion again" in view.texts["finding"]
    assert "mean after" not in view.texts["table"]
    assert "shift" not in view.charts
    assert not any(
        layer.label == "the other prior" for chart in view.charts.values() for layer in chart.layers
    )


def test_the_samples_that_a_page_downloads_can_be_checked():
    page = load("impedance")
    view, run = page.finished_view(page.settings())
    samples = parse_samples(export("nc", page, page.settings(), None, view.charts, run))
    assert (samples.names, samples.chains) == (("velocity[0]", "impedance[0]"), 4)
    result = affected.assess(samples, CheckSettings(exponent=-1, columns="velocity"))
    assert result.after.mean[0] == pytest.approx(2.3407, abs=0.02)  # The exact mean in (v, I).


def test_noise_is_not_called_a_shift():
    result = affected.assess(as_samples(DRAWS), CheckSettings(exponent=2, columns="x1"))
    assert "1 of 2 means" in affected.describe(result)
