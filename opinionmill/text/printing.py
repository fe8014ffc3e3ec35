"""Users' text, made safe for a terminal."""


def printable(text: object) -> str:
    """The text with each control character replaced by a space."""
    return "".join(each if each.isprintable() else " " for each in str(text))
