"""Bytes as the text that was saved."""

from charset_normalizer import from_bytes

from symgd.errors import SymgdError


def decode(content: bytes, name: str, mend: str) -> tuple[str, str]:
    """The text, and an encoding in which the program that saved it can read any other."""
    # Numbers and formulas are no prose, so only whether the bytes decode may count.
    match = from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=float("inf"),
        preemptive_behaviour=False,
    ).best()
    if match is None or "\0" in (text := str(match)):
        raise SymgdError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. {mend}")
    if match.encoding == "utf_16":
        return text, "utf-16"
    return text, "utf-8-sig" if match.bom or match.encoding == "cp1252" else "utf-8"
