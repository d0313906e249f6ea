"""Invert a synthetic chequerboard's travel times, in velocity and in slowness."""

from argparse import ArgumentParser, Namespace

from bkcore.settings.tomography import TomographySettings

from .common import add_settings, complete, print_json, print_run, print_table, read_settings, run_results


def configure(parser: ArgumentParser) -> None:
    add_settings(parser, TomographySettings)


def run(arguments: Namespace) -> None:
    from bkcore.problems import tomography

    from ..words.runs import standing
    from ..words.tomography import cell_text, kl_text, noise_text, sweep_table

    problem = tomography.prepare(read_settings(arguments, TomographySettings))
    sampled = complete(tomography.start(problem), arguments)
    found = tomography.findings(problem, sampled)
    if arguments.json:
        print_json(run_results(sampled, compared=not problem.settings.sweep) | found)
    elif problem.settings.sweep:
        print(f"KL(velocity‖{problem.settings.other}) on a synthetic chequerboard\n")
        print_table(*sweep_table(found["sweep"]))
        print(f"\n{standing(sampled)}")
    else:
        print("Velocity in km/s of the block centred on (x, y) km; the data are synthetic.\n")
        print_run(sampled)
        print(f"Mean KL of a block's marginals: {kl_text(found['kl'])} ({noise_text(found['kl'])}).")
        print(f"{found['cell']['name']}: {cell_text(found['cell'])}")
