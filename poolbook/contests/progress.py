"""The progress bar of tournaments and leagues."""

import sys
import threading
from collections.abc import Iterable

from tqdm import tqdm


class _ProgressBar(tqdm):  # type: ignore[type-arg]
    """A tqdm with a thread lock. The default lock starts multiprocessing's resource tracker."""


_ProgressBar.set_lock(threading.RLock())


def track_progress[Item](
    items: Iterable[Item], *, title: str, total: int, unit: str, enabled: bool
) -> Iterable[Item]:
    """Return an iterable over `items` that, if `enabled`, shows progress towards `total`."""
    # The bar goes to stdout, because notebooks show stderr on a red background.
    return _ProgressBar(items, title, total, file=sys.stdout, unit=unit, disable=not enabled)
