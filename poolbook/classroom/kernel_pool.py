"""Starting the pool of workers in which notebooks run.

This module is fast to import, so the fork server can load while its caller imports the rest.
"""

from ..workers.pool import WorkerPool

# The modules for the fork server to load. IPython would import its own in every new shell.
PRELOADED_MODULES = (
    f"{__package__}.executor",
    "IPython.core.application",
    "IPython.core.completer",
    "IPython.core.completerlib",
    "IPython.core.logger",
    "IPython.core.magics",
    "IPython.core.oinspect",
    "bdb",
)


def start_kernel_pool() -> WorkerPool:
    """Return a pool whose fork server is loading `PRELOADED_MODULES` in the background."""
    return WorkerPool(PRELOADED_MODULES)
