"""The one exception that users are meant to read."""

ERROR_PREFIX = "blendrec error: "


class BlendrecError(Exception):
    """Bad input, settings or resources. The message names the cause and, if it can, the fix."""
