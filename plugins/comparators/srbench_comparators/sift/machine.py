"""What the detector and the matcher both need of the machine."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

from srbench.arrays import Array
from srbench.jit import compiled

_CACHE_LINE = 64


@compiled()
def aligned(count: int) -> Array:
    """Empty int32 that begin a cache line, so that no vector straddles two."""
    memory = np.empty(count + _CACHE_LINE // 4, np.int32)
    start = -np.intp(memory.ctypes.data) % _CACHE_LINE // 4
    return memory[start : start + count]


def call(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    """Call one of LLVM's own functions."""
    kind = ir.FunctionType(result, [operand.type for operand in operands])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), operands)
