"""Pickling by value, for code that is defined in a notebook and so cannot be imported."""

import functools
import io
import pickle
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

_CACHED_FUNCTION_TYPE = type(functools.cache(len))


def is_cached_function(value: object) -> bool:
    """Return whether `value` is a function wrapped by `functools.cache` or `lru_cache`."""
    return isinstance(value, _CACHED_FUNCTION_TYPE)


def _get_global_rngs() -> list[object]:
    """Return the generators behind the module-level functions of `random` and `np.random`."""
    return [random.seed.__self__, np.random.rand.__self__]  # type: ignore[attr-defined]


def _get_global_rng(index: int) -> object:
    return _get_global_rngs()[index]


def _make_cached_function(function: Any, cache_parameters: dict[str, Any]) -> object:
    return functools.lru_cache(**cache_parameters)(function)


class _NotebookPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Pickles a notebook's cached functions by value, and the global generators by reference."""

    def reducer_override(self, value: Any) -> Any:
        if is_cached_function(value) and value.__module__ == "__main__":
            return _make_cached_function, (value.__wrapped__, value.cache_parameters())
        # `from random import uniform` binds a method of the global generator. A copy of that
        # generator would not be reseeded for each rack.
        for index, rng in enumerate(_get_global_rngs()):
            if value is rng:
                return _get_global_rng, (index,)
        return super().reducer_override(value)


def serialize_object(value: object) -> bytes:
    """Pickle `value`, with the notebook functions, classes and globals that it refers to.

    `pickle.loads` returns a copy that has its own copies of those globals.
    """
    buffer = io.BytesIO()
    _NotebookPickler(buffer).dump(value)
    return buffer.getvalue()


def deep_copy_with(value: Any, get_substitute: Callable[[Any], object]) -> Any:
    """Return a deep copy of `value`, notebook functions included, with some objects replaced.

    Parameters
    ----------
    value : object
        The object to copy.
    get_substitute : callable
        Called with each object reachable from `value`. It returns the object to use in the copy,
        or None to copy the original.
    """
    substitutes: list[object] = []

    class SubstitutingPickler(_NotebookPickler):
        def persistent_id(self, original: object) -> int | None:
            substitute = get_substitute(original)
            if substitute is None:
                return None
            substitutes.append(substitute)
            return len(substitutes) - 1

    class SubstitutingUnpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> object:
            return substitutes[index]

    buffer = io.BytesIO()
    SubstitutingPickler(buffer).dump(value)
    buffer.seek(0)
    return SubstitutingUnpickler(buffer).load()


def register_modules_by_value(directory: Path) -> None:
    """Make `serialize_object` pickle by value the modules already imported from `directory`."""
    for module in list(sys.modules.values()):
        source_path = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        if source_path.is_relative_to(directory):
            cloudpickle.register_pickle_by_value(module)
