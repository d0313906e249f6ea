"""What an inversion asks of a likelihood, and a user's own function made to answer."""

import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol

import numba
import numpy as np
from numba.extending import is_jitted

from ..arrays import Array
from ..errors import InputError

CALL_SECONDS = 0.05  # Compiled code cannot be interrupted, so it is given this much work at a time.
SHARED_SECONDS = 1e-3  # Less work than this is not worth another thread.


class Likelihood(Protocol):
    @property
    def has_gradient(self) -> bool: ...

    @property
    def cost(self) -> float:
        """Roughly the microseconds that one model takes; see `Posterior.cost`."""

    def __call__(self, models: Array, gradient: bool) -> tuple[Array, Array | None]:
        """The log likelihood of each of (n, variables, units) and, if asked, its gradient in that shape."""


class OwnFunction:
    """A user's log likelihood, which takes an array over the units for each variable.

    A plain one is called in the caller's thread, a model at a time. One from numba is called from a
    compiled loop, on every core.
    """

    has_gradient, cost = False, 1.0

    def __init__(self, function: Callable[..., Any], variables: tuple[str, ...]) -> None:
        if not callable(function):
            raise InputError(f"log_likelihood must be a function of {', '.join(variables)}.")
        self.function, self.variables = function, variables
        self.loop: Any = None
        self.seconds = CALL_SECONDS  # for one model, as last measured; it changes no result

    def __call__(self, models: Array, gradient: bool = False) -> tuple[Array, None]:
        found = self._compiled(models) if self.loop else self._one_by_one(models)
        if not (found < math.inf).all():
            index = int((found < math.inf).argmin())
            raise InputError(
                f"The log likelihood is {found[index]} at {self._place(models[index])}. "
                "Return -inf for a model that is impossible, or narrow the bounds."
            )
        return found, None

    def _one_by_one(self, models: Array) -> Array:
        found, may_compile = np.empty(len(models)), is_jitted(self.function) and self.loop is None
        # Copies, since a function may write to its arguments.
        for index, arguments in enumerate(zip(*models.swapaxes(0, 1).copy(), strict=True)):
            try:
                value = self.function(*arguments)
            except Exception as error:
                fault = f"{type(error).__name__}: {error}"
                raise InputError(
                    f"The log likelihood raised {fault} (at {self._place(models[index])})."
                ) from error
            found[index] = value if isinstance(value, float) else self._number(value)
            if may_compile and isinstance(value, float):
                self.loop = _compile_loop(self.function, len(self.variables))
                return self._compiled(models)
        return found

    def _compiled(self, models: Array) -> Array:
        found, copies = np.empty(len(models)), models.copy()

        def fill(rows: slice) -> None:
            began = time.thread_time()
            self.loop(copies[rows], found[rows])
            self.seconds = (time.thread_time() - began) / len(found[rows]) + 1e-9

        work = self.seconds * len(models)
        pieces = max(
            math.ceil(work / CALL_SECONDS), min(os.cpu_count() or 1, math.ceil(work / SHARED_SECONDS))
        )
        size = math.ceil(len(models) / pieces)
        slices = [slice(first, first + size) for first in range(0, len(models), size)]
        try:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list((pool.map if pieces > 1 else map)(fill, slices))
        except Exception:  # Find the model, for the message.
            return self._one_by_one(models)
        return found

    def _number(self, value: Any) -> float:
        array = np.asarray(value)
        if array.size != 1 or array.dtype.kind not in "fiu":
            given = f"an array of shape {array.shape}; sum it" if array.ndim else repr(value)[:40]
            raise InputError(f"The log likelihood must return one real number, but returned {given}.")
        return float(array.item())

    def _place(self, model: Array) -> str:
        shown = (np.array2string(values, precision=5, threshold=8, separator=", ") for values in model)
        return ", ".join(f"{name} = {text}" for name, text in zip(self.variables, shown, strict=True))


def _compile_loop(function: Any, count: int) -> Any:
    """A kernel that calls `function` with the `count` rows of each model. Each layer adds one argument."""

    def with_next_row(inner: Any) -> Any:
        return numba.njit(lambda model, rows: inner(model, (*rows, model[len(rows)])))

    call = numba.njit(lambda model, rows: function(*rows))
    for _ in range(count - 1):
        call = with_next_row(call)

    @numba.njit("void(float64[:, :, ::1], float64[::1])", nogil=True)
    def loop(models: Array, out: Array) -> None:
        for index in range(len(models)):
            out[index] = call(models[index], (models[index, 0],))

    return loop
