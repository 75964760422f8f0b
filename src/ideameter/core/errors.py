"""The errors that users can put right themselves."""

import errno
import traceback


class InputError(Exception):
    """The user's input is at fault. The message names the file, the row or key, the cause and the remedy.

    The command line prints it without a traceback and exits with status 2.
    """


class FieldError(InputError):
    """The fault lies in one field of a web request."""

    def __init__(self, cause: str, field: str | None = None) -> None:
        super().__init__(cause)
        self.field = field


class RunError(Exception):
    """The machines or the storage are at fault. What was finished is kept, and the same call continues from it.

    The command line prints it without a traceback and exits with status 1.
    """


def storage_failure(error: OSError) -> str:
    """Say in one sentence why reading or writing failed."""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space."
    return f"Reading or writing failed ({str(error).rstrip('. ')})."


def without_message(error: BaseException) -> str:
    """Return an error's type and traceback for a log. Its message is left out, since that may quote a student."""
    return f"{type(error).__name__} in\n{''.join(traceback.format_tb(error.__traceback__))}".rstrip()


def raise_if_outage(error: Exception) -> None:
    """Raise again if the store did not answer, which says nothing about the file that was asked for."""
    if isinstance(error, OSError) and "AWS Error" in str(error):
        raise error


def require_between(name: str, value: float, low: float, high: float) -> None:
    """Refuse an option whose value lies outside these limits."""
    if not low <= value <= high:
        raise InputError(f"{name} must be between {low:,} and {high:,}, not {value:,}.")
