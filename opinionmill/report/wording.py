"""Numbers and lists as the report spells them."""

from collections.abc import Sequence

from opinionmill.report.statistics.significance import Share

SIDE_NOUNS = {"negative": "complaints", "positive": "praise"}


def percent(rate: float) -> str:
    """No more digits than a count of reviews deserves, and never 0% or 100% for what is not."""
    if 0 < rate < 0.0005:
        return "<0.1%"
    if 0.995 <= rate < 1:
        return ">99%"
    return f"{rate:.1%}" if 0 < rate < 0.0995 else f"{rate:.0%}"


def counted(count: int, noun: str = "review") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def fraction(share: Share) -> str:
    return f"{share.count:,} of {share.total:,}"


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(words: str) -> str:
    return f"“{words}”"
