"""Invert a synthetic chequerboard's travel times, in velocity and in slowness."""

from argparse import ArgumentParser, Namespace

from bkcore.settings.tomography import TomographySettings

from .common import add_settings, complete, print_json, print_run, print_table, read_settings, run_results


def configure(parser: ArgumentParser) -> None:
    add_settings(parser, TomographySettings)


def run(arguments: Namespace) -> None:
    from bkcore.problems import tomography
    from bkcore.problems.tomography.results import cell_text, kl_text, noise_text, sweep_table

    problem = tomography.prepare(read_settings(arguments, TomographySettings))
    sampled = complete(tomography.start(problem), arguments)
    found = tomography.findings(problem, sampled)
    if arguments.json:
        print_json(run_results(sampled) | found)
    elif problem.settings.sweep:
        print("Mean KL(velocity‖slowness) over the blocks of a synthetic chequerboard\n")
        print_table(*sweep_table(found["sweep"]))
        print(f"\nR-hat {sampled.rhat:.3f}; {sampled.ess:,.0f} effective samples at the least.")
    else:
        print("Velocity in km/s of the block centred on (x, y) km; the data are synthetic.\n")
        print_run(sampled)
        print(f"Mean KL(velocity‖slowness): {kl_text(found['kl'])} ({noise_text(found['kl'])}).")
        print(f"{found['cell']['name']}: {cell_text(found['cell'])}")
