import json

import pytest

from bkapp.cli import main
from bkapp.pages.impedance import PAGE


def test_json_holds_the_sampled_and_the_exact_results(capsys):
    assert main(["impedance", "--layers", "2", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    for name, means in {"velocity": [1.2856, 2.5545], "impedance": [1.2380, 2.4845]}.items():
        assert printed["exact"][name]["mean"] == pytest.approx(means, abs=1e-4)
        assert printed["results"][name]["mean"] == pytest.approx(means, abs=0.025)
        assert printed["results"][name]["rhat"] < 1.01


def test_the_table_names_the_coordinate_of_its_map(capsys):
    assert main(["impedance", "--per", "impedance"]) == 0
    (row,) = (line for line in capsys.readouterr().out.splitlines() if "MAP per unit impedance" in line)
    assert row.endswith("2.3878")


@pytest.mark.parametrize("option", [("--layers", "3"), ("--sigma", "0"), ("--datum", "nan")])
def test_bad_input_is_named(option, capsys):
    assert main(["impedance", *option]) == 2
    assert option[0][2:] in capsys.readouterr().err


def test_the_page_its_python_and_the_command_give_the_same_draws(capsys):
    settings = PAGE.settings(layers=2, sigma=0.3, seed=5)
    _, run = PAGE.finished_view(settings)
    scope = {}
    exec(PAGE.python(settings, run.steps), scope)
    main(["impedance", "--layers", "2", "--sigma", "0.3", "--seed", "5", "--json"])
    printed = json.loads(capsys.readouterr().out)["results"]["impedance"]["mean"]
    assert printed == list(run.summaries["impedance"].mean) == list(scope["run"].summaries["impedance"].mean)
