"""Several chains on one target, as immutable data: `start`, then `advance`.

The draws depend on the seed and the number of steps alone, however the steps are cut into calls.
"""

import copy
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numba import typeof, types

from ..arrays import Array
from ..errors import InputError
from ..jit import kernel
from .diagnostics import Summary, summarise
from .metropolis import Schedule, Walker, take_steps
from .target import Target

CHAIN_COUNT = 4
CAPACITY = 2048  # draws kept for each chain; when they are full, every other one is dropped
WINDOW_ENDS = (0.15, 0.3, 0.5, 0.8, 1.0)  # shares of the warm-up; all but the last renew the covariance
START_ATTEMPTS = 2000

Mapper = Callable[..., Iterable[Any]]  # `map`, or a thread pool's

_compiled: dict[Any, tuple[Any, Callable[..., None]]] = {}  # each kernel, and its one entry point
_compiling = threading.Lock()


class _ThreadLocal(threading.local):
    """A generator for each thread: setting its state is far quicker than copying one."""

    def __init__(self) -> None:
        self.generator = np.random.default_rng(0)


_local = _ThreadLocal()


@dataclass(frozen=True, eq=False)
class Chain:
    walker: Walker
    scratch: Any
    random_state: Mapping[str, Any]  # of its generator


@dataclass(frozen=True, eq=False)
class Chains:
    target: Target
    warmup: int
    members: tuple[Chain, ...]
    factor: Array  # Cholesky factor of the covariance learnt so far
    draws: Array  # (chains, n, quantities); those of the warm-up are dropped when it is over
    steps: int = 0  # of each chain, warm-up included
    cpu_seconds: float = 0.0

    @property
    def acceptance(self) -> float:
        accepted = sum(float(member.walker.accepted[0]) for member in self.members)
        return accepted / max(1, self.steps * len(self.members))

    @property
    def pooled(self) -> Array:
        """All chains' draws together, (chains · n, quantities)."""
        return self.draws.reshape(-1, self.draws.shape[-1])

    def summarise(self, values: Array) -> Summary | None:
        """Of any quantities (chains, n, k) worked out from `draws`."""
        return summarise(values)


def start(target: Target, seed: int | Sequence[int], warmup: int) -> Chains:
    """Put chains at dispersed starting points. The first `warmup` steps will tune the proposals."""
    members = tuple(_start_chain(target, child) for child in np.random.default_rng(seed).spawn(CHAIN_COUNT))
    factor = np.eye(members[0].walker.position.size)
    return Chains(target, warmup, members, factor, np.empty((CHAIN_COUNT, 0, len(target.names))))


def advance(chains: Chains, steps: int, mapper: Mapper = map) -> Chains:
    """The same chains, `steps` further on. The argument is left as it was."""
    last = chains.steps + steps
    for share in WINDOW_ENDS:
        end = round(share * chains.warmup)
        if chains.steps < end <= last:
            chains = _walk(chains, end, mapper)
            if end < chains.warmup:
                chains = _learn_covariance(chains)
    return _walk(chains, last, mapper) if chains.steps < last else chains


def _start_chain(target: Target, generator: np.random.Generator) -> Chain:
    scratch = copy.deepcopy(target.scratch)
    for _ in range(START_ATTEMPTS):
        position = np.array(target.start(generator), dtype=float)
        size = position.size
        log_density = np.array([target.log_density(target.model, scratch, position)])
        if np.isfinite(log_density[0]):
            scales, moments = np.full(1 + size, -1.5), np.zeros((size + 1, size + 1))
            walker = Walker(position, log_density, scales, np.zeros(1 + size), moments, np.zeros(1))
            return Chain(walker, scratch, generator.bit_generator.state)
    raise InputError(f"No chain can start: {START_ATTEMPTS} trial points all had zero probability.")


def _spacing(chains: Chains, steps: int) -> tuple[int, int]:
    """After `steps` steps: the step that kept draws count from, and the steps between them."""
    origin = chains.warmup if steps > chains.warmup else 0
    stride = chains.target.thin
    while (steps - origin) // stride > CAPACITY:
        stride *= 2
    return origin, stride


def _walk(chains: Chains, last: int, mapper: Mapper) -> Chains:
    target = chains.target
    origin, stride = _spacing(chains, last)
    old_origin, old_stride = _spacing(chains, chains.steps)
    every = stride // old_stride
    old = chains.draws[:, every - 1 :: every] if origin == old_origin else chains.draws[:, :0]
    schedule = Schedule(chains.steps, last, chains.warmup, target.thin, origin, stride)
    walk_share = float(target.walk_share)
    positions = np.empty((len(chains.members), (last - origin) // stride - old.shape[1], len(chains.factor)))

    def walk_one(member: Chain, out: Array) -> tuple[Chain, float]:
        walker = Walker(*(array.copy() for array in member.walker))
        scratch, generator = copy.deepcopy(member.scratch), _local.generator
        generator.bit_generator.state = member.random_state
        arguments = (target.model, scratch, generator, walker, chains.factor, walk_share, schedule, out)
        compiled = _kernel_for(target.log_density, arguments)
        began = time.thread_time()
        compiled(*arguments)
        return Chain(walker, scratch, generator.bit_generator.state), time.thread_time() - began

    members, seconds = zip(*mapper(walk_one, chains.members, positions), strict=True)
    new = target.observe(positions.reshape(-1, positions.shape[-1]))
    draws = np.concatenate([old, new.reshape(*positions.shape[:2], len(target.names))], axis=1)
    return replace(
        chains, members=members, draws=draws, steps=last, cpu_seconds=chains.cpu_seconds + sum(seconds)
    )


def _kernel_for(log_density: Any, arguments: tuple[Any, ...]) -> Callable[..., None]:
    """`take_steps` for one density, which must always come with a model of the same types.

    Typed by its signature, the density is called through a pointer, and numba can cache the
    sampler on disk. Passed as a plain argument it would be compiled in again at every start.
    """
    with _compiling:
        if log_density not in _compiled:
            kinds = tuple(map(typeof, arguments))
            signature = types.float64(*kinds[:2], types.float64[::1])
            # A cache's index names every model's class, and cannot be read if one has gone. So each
            # density has a cache of its own.
            own = kernel(take_steps.py_func, beside=log_density)
            entry = own.compile((types.FunctionType(signature), *kinds))
            # Looked up once, the address halves a call's fixed cost. A density must not raise through it.
            address = types.CompileResultWAP(log_density.get_compile_result(signature))
            _compiled[log_density] = own, partial(entry, address)
    return _compiled[log_density][1]


def _learn_covariance(chains: Chains) -> Chains:
    """Pool the covariance within each chain over the last window, shrunk towards its diagonal."""
    size = len(chains.factor)
    scatter, count = np.zeros((size, size)), 0.0
    for member in chains.members:
        moments = member.walker.moments
        sums, number = moments[size, :size], moments[size, size]
        scatter += moments[:size, :size] - np.outer(sums, sums) / max(number, 1.0)
        count += number
        # These walkers are `_walk`'s fresh copies, which nobody else has seen.
        moments[:] = 0.0
        member.walker.tries[:] = 0.0
    variance = np.diag(scatter) / max(count, 1.0)
    if not (variance > 1e-24).all():
        return chains
    shrinkage = size / (size + count)
    covariance = (1.0 - shrinkage) * scatter / count + shrinkage * np.diag(variance)
    try:
        return replace(chains, factor=np.ascontiguousarray(np.linalg.cholesky(covariance)))
    except np.linalg.LinAlgError:  # The chains barely moved, and their scatter is rounding error.
        return chains
