"""Compilation with numba. With NUMBA_DISABLE_JIT=1 the engines run as Python, for debugging."""

import contextlib
import ctypes
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.extending import intrinsic, register_jitable

from .. import table

THREAD_COUNT: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
JIT_DISABLED: bool = numba.config.DISABLE_JIT  # type: ignore[attr-defined]

# With NumPy's error model, a division by zero gives infinity or NaN and raises no exception.
_INLINE_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "forceinline": True,
    "no_cfunc_wrapper": True,
}


def jit_inline[Function: Callable[..., Any]](function: Function) -> Function:
    """Register `function` to be compiled inline wherever compiled code calls it."""
    return register_jitable(**_INLINE_OPTIONS)(function)


def jit_separately[Function: Callable[..., Any]](function: Function) -> Function:
    """Register `function` as `jit_inline` does, but without forcing its code into its callers."""
    return register_jitable(**(_INLINE_OPTIONS | {"forceinline": False}))(function)


def jit_inline_fma[Function: Callable[..., Any]](function: Function) -> Function:
    """Register `function` as `jit_inline` does, and allow fused multiply-add (FMA).

    FMA computes a·b + c in one instruction, which is faster and rounds slightly differently.
    """
    return register_jitable(fastmath={"contract"}, **_INLINE_OPTIONS)(function)


def _count_trailing_zeros_in_python(mask: int) -> int:
    return int(mask & -mask).bit_length() - 1


def _define_cttz_intrinsic(typing_context: Any, mask: Any) -> Any:
    """Return the signature and the code generator of LLVM's count-trailing-zeros instruction."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_zero_undefined = context.get_constant(numba.boolean, True)
        return builder.cttz(arguments[0], is_zero_undefined)

    return numba.int64(numba.int64), generate_code


# Returns the index of the lowest set bit of a nonzero mask.
count_trailing_zeros = (
    _count_trailing_zeros_in_python
    if JIT_DISABLED
    else cast(Callable[[int], int], intrinsic(_define_cttz_intrinsic))
)


def _call_python_in_python(address: int) -> None:
    ctypes.cast(int(address), ctypes.py_object).value()


def _define_call_intrinsic(typing_context: Any, address: Any) -> Any:
    """Return the signature and the code generator of a call through Python's C API."""

    def generate_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        api = context.get_python_api(builder)
        gil_state = api.gil_ensure()
        result = api.call_function_objargs(builder.inttoptr(arguments[0], api.pyobj), [])
        api.decref(result)  # has no effect on a null result
        api.gil_release(gil_state)
        with builder.if_then(builder.icmp_unsigned("==", result, api.get_null_object())):
            context.call_conv.return_exc(builder)
        return context.get_dummy_value()

    return numba.void(numba.int64), generate_code


# Calls the Python function that has the given `id`, with no arguments. Its exception propagates out
# of the compiled code, whereas a ctypes callback would discard it, even a KeyboardInterrupt.
call_python = (
    _call_python_in_python
    if JIT_DISABLED
    else cast(Callable[[int], None], intrinsic(_define_call_intrinsic))
)


def make_readonly_array_type(dimension_count: int) -> Any:
    """Return the numba type of a read-only, C-contiguous float array."""
    return numba.types.Array(numba.float64, dimension_count, "C", readonly=True)


def make_record_array_type(dtype: np.dtype[Any]) -> Any:
    """Return the numba type of a contiguous, one-dimensional array of `dtype` records."""
    return numba.from_dtype(dtype)[::1]


def _compute_source_checksum() -> int:
    """Return the CRC-32 of every source file that compiled code can depend on."""
    paths = [*sorted(Path(__file__).parent.rglob("*.py")), Path(table.__file__)]
    return zlib.crc32(b"".join(map(Path.read_bytes, paths)))


def compile_function[Function: Callable[..., Any]](
    function: Function, signature: tuple[Any, ...], *, calls_python: bool = False
) -> Function:
    """Compile `function` for exactly one `signature`, so that no later call compiles again.

    A function that `calls_python` cannot allocate an array. It is compiled without numba's
    reference counting, with which an exception from `call_python` would leak every argument.
    """
    if JIT_DISABLED:
        return np.errstate(all="ignore")(function)  # the engines divide by zero and compare NaN
    # numba invalidates its cache only when the function's own file changes. The cache file is named
    # after __qualname__, so the checksum also invalidates it when an inlined dependency changes.
    function.__qualname__ += f"_{_compute_source_checksum():x}"
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": not calls_python}
    dispatcher = numba.njit(**options)(function)
    with contextlib.suppress(RuntimeError):  # a read-only installation has no cache directory
        dispatcher.enable_caching()
    dispatcher.compile(signature)
    dispatcher.disable_compile()
    return cast(Function, dispatcher)
