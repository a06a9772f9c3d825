"""The exceptions that distinguish bad input from a bug, and the codes of a full disk."""

import errno

# The values of `OSError.errno` for a full file system and for an exceeded quota.
DISK_FULL_ERRNOS = errno.ENOSPC, errno.EDQUOT


class InvalidInputError(ValueError):
    """An argument, move or file that poolbook rejects.

    The message names the cause, and is written for the user. The table and the command show it
    without a traceback. They treat any other exception as a bug, and log its traceback.
    """


class UserFunctionError(InvalidInputError):
    """A failure of a game's impact function or house rule, and not of the player who shot.

    Parameters
    ----------
    message : str
        The explanation.
    function_id : int, optional
        The `id` of the function that failed. The function itself might not be picklable.
    """

    def __init__(self, message: str, function_id: int | None = None) -> None:
        super().__init__(message)
        self.function_id = function_id
