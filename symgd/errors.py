"""The one exception that symgd raises on purpose."""


class SymgdError(ValueError):
    """Bad input. The message names the cause and the mend."""
