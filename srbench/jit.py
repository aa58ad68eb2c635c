"""Compiling with numba, and keeping the machine code for later runs."""

from collections.abc import Callable
from typing import Any

import numba

from srbench.engine.sources import code_digest


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """`numba.njit(cache=True)`, but renewed also when a module that it imports has changed.

    numba watches a function's own file alone, and would go on running the old code of a callee.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher = numba.njit(cache=True, **options)(function)
        if dispatcher is not function:  # as it is under NUMBA_DISABLE_JIT
            dispatcher._cache._cache_file._source_stamp = code_digest(function.__module__)
        return dispatcher

    return decorate
