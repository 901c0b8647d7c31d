"""The one error that means "your input", as opposed to "our bug"."""


class InputError(ValueError):
    """A mistake that the user can fix. The message names the cause and the fix, in a line or two."""
