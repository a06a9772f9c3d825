"""Reporting of exceptions that indicate a bug rather than invalid input."""

import logging
import sys

logger = logging.getLogger("poolbook")

# Follows each status message about an internal error.
TRACEBACK_INSTRUCTION = "Run %tb in a cell to see its traceback."


def log_internal_error(error: Exception) -> None:
    """Log `error` with its traceback, and make it available to IPython's %tb and %debug."""
    logger.error("Internal error in the playable table", exc_info=error)
    # By default the log goes to stderr. JupyterLab shows that in its log console during a widget
    # callback, but may discard it when it comes from a timer or a finished background job.
    # Tkinter sets the same variables for an exception in a callback.
    sys.last_exc = sys.last_value = error
    sys.last_type = type(error)
    sys.last_traceback = error.__traceback__
