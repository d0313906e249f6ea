"""A run's progress, as a bar on a terminal."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm

from .sampling.run import Run


@contextmanager
def progress_bar(steps: int | None) -> Iterator[Callable[[Run], None]]:
    """Gives `Run.completed` its `progress`. Nothing shows unless standard error is a terminal."""
    with tqdm(
        total=1.0, disable=None, leave=False, delay=0.3, miniters=0, bar_format="{l_bar}{bar}| {elapsed}"
    ) as bar:

        def show(run: Run) -> None:
            share = run.steps / steps if steps and not run.warming_up else run.progress
            bar.set_description_str(run.activity.capitalize() + " ", refresh=False)
            bar.update(min(share, 1.0) - bar.n)

        yield show
