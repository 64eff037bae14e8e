"""The failures that users see, each as one line that names the cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class Error(Exception):
    """An export, a check or the reading of a file failed."""


class UsageError(Error):
    """An option or argument is wrong. The command line exits with status 2."""


def not_found(what: str, name: object, known: Iterable[object]) -> str:
    """Words the error for an unknown name, with the nearest known name or else the first few."""
    names = list(map(str, known))
    folded = {choice.casefold(): choice for choice in names}
    if nearest := get_close_matches(str(name).casefold(), folded, n=1):
        return f"Unknown {what} {name!r}. Did you mean {folded[nearest[0]]!r}?"
    listed = ", ".join(names[:16]) + (", ..." if len(names) > 16 else "")
    return f"Unknown {what} {name!r}. " + (f"Choose from: {listed}." if names else "There is none.")
