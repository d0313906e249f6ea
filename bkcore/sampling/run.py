"""A run: the chains of each parametrisation side by side, and the rule for when to stop."""

import os
import zlib
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from . import chains as sampler
from .chains import Chains, Mapper
from .diagnostics import LEAST_DRAWS, Summary, summarise
from .target import Target


@dataclass(frozen=True)
class Plan:
    """How long to sample. All counts are steps of each chain."""

    warmup: int
    budget: int  # stop here, converged or not
    ess: float = 1000.0  # stop once every quantity has this many effective samples...
    rhat: float = 1.01  # ...and an R-hat under this
    first_check: int = 0  # steps after warm-up before the first diagnostics


@dataclass(frozen=True, eq=False)
class Run:
    """Immutable: `advanced` and `completed` return a later run.

    Diagnostics cost more than sampling, so they are taken at checkpoints. These depend on the draws
    alone, and so a seed stops at the same step on a page, in a command and in Python.
    """

    chains: Mapping[str, Chains]
    plan: Plan
    checkpoint: int  # the step of the next diagnostics
    summaries: Mapping[str, Summary] = field(default_factory=dict)  # empty before the first checkpoint
    summarised_at: int = 0

    @classmethod
    def start(cls, targets: Mapping[str, Target], plan: Plan, seed: int) -> "Run":
        # Each name has its own stream, so that the errors of two parametrisations are independent.
        chains = {
            name: sampler.start(target, (seed, zlib.crc32(name.encode())), plan.warmup)
            for name, target in targets.items()
        }
        least = LEAST_DRAWS * max(target.thin for target in targets.values())
        return cls(chains, plan, min(plan.budget, plan.warmup + max(plan.first_check, least)))

    @property
    def steps(self) -> int:
        return next(iter(self.chains.values())).steps

    @property
    def warming_up(self) -> bool:
        return self.steps <= self.plan.warmup

    @property
    def ess(self) -> float:
        return min((summary.ess for summary in self.summaries.values()), default=0.0)

    @property
    def rhat(self) -> float:
        return max((summary.rhat for summary in self.summaries.values()), default=float("inf"))

    @property
    def converged(self) -> bool:
        return self.ess >= self.plan.ess and self.rhat < self.plan.rhat

    @property
    def finished(self) -> bool:
        return self.converged or self.steps >= self.plan.budget

    def advanced(self, steps: int, mapper: Mapper = map) -> "Run":
        """The run up to `steps` further on: it halts at a checkpoint, and takes diagnostics there."""
        run = self._sampled(min(steps, self.checkpoint - self.steps), mapper)
        if run.steps < run.checkpoint:
            return run
        run = run.summarised()
        growth = min(2.0, max(1.25, 1.15 * run.plan.ess / max(run.ess, 1.0)))
        checkpoint = run.plan.warmup + round(growth * (run.steps - run.plan.warmup))
        if run.steps < run.plan.budget:
            checkpoint = min(checkpoint, run.plan.budget)
        return replace(run, checkpoint=max(checkpoint, run.steps + 1))

    def completed(self, steps: int | None = None) -> "Run":
        """The run at exactly `steps` steps, or else when it has finished; on all cores."""
        run = self
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            if steps is not None:
                return run._sampled(steps - run.steps, pool.map).summarised()
            while not run.finished:
                run = run.advanced(run.plan.budget, pool.map)
        return run

    def summarised(self) -> "Run":
        """The run with diagnostics of all its draws so far, if there are enough."""
        if self.warming_up or self.summarised_at == self.steps:
            return self
        found = {
            name: summarise(each.draws[..., : each.target.watched]) for name, each in self.chains.items()
        }
        summaries = {name: summary for name, summary in found.items() if summary}
        return replace(
            self, summaries=summaries if len(summaries) == len(found) else {}, summarised_at=self.steps
        )

    def _repr_html_(self) -> Markup:
        """For notebooks: the state of the run, and each quantity's mean ± error and sd."""
        state = "converged" if self.converged else "not converged"
        caption = f"{self.steps:,} steps a chain, R-hat {self.rhat:.3f}, ESS {self.ess:,.0f}: {state}"
        columns = [["", *next(iter(self.chains.values())).target.names]]
        for name, each in self.summaries.items():
            columns.append([f"{name}: mean", *map("{:.4f} ± {:.4f}".format, each.mean, each.mcse)])
            columns.append(["sd", *map("{:.4f}".format, each.sd)])
        rows = (Markup("</td><td>").join(row) for row in zip(*columns, strict=False))
        return Markup("<table><caption>{}</caption><tr><td>{}</td></tr></table>").format(
            caption, Markup("</td></tr><tr><td>").join(rows)
        )

    def _sampled(self, steps: int, mapper: Mapper) -> "Run":
        chains = {name: sampler.advance(each, steps, mapper) for name, each in self.chains.items()}
        return replace(self, chains=chains)
