"""The one error that users can put right themselves."""


class InputError(Exception):
    """The user's input is at fault. The message names the file, the row or key, the cause and the remedy.

    The command line prints it without a traceback and exits with status 2.
    """


class FieldError(InputError):
    """The fault lies in one field of a web request."""

    def __init__(self, cause: str, field: str | None = None) -> None:
        super().__init__(cause)
        self.field = field
