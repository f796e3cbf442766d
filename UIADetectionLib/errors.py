"""The one exception whose text is meant for users."""


class InputError(Exception):
    """Input that cannot be used. The text is one sentence that names the cause and holds no patient identifier."""
