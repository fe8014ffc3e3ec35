"""Which encoder reads which reviews."""

from collections.abc import Sequence
from dataclasses import dataclass

from opinionmill.report.encoders.spans import SpanEncoder
from opinionmill.report.mentions import Mention
from opinionmill.text.language import ENGLISH, languages
from opinionmill.text.tokens import tokenise

# Shares of the reviews with opinions that are in other languages than English:
_STRAY = 0.01  # fewer are not worth a download
_MINORITY = 0.1  # fewer are matched to the problems of the English ones
_FOREIGN_LIST = 0.25  # the share of a list's wordings, from which it is not an English list


@dataclass(frozen=True, slots=True)
class Encoders:
    """`main` reads English, the list of problems, and all that problems are found in.

    `foreign` reads the other languages. It is None where they are too rare, and may be `main` itself.
    """

    main: SpanEncoder
    foreign: SpanEncoder | None


def choose_encoders(mentions: Sequence[Mention], wordings: list[str], threads: int) -> Encoders:
    """`wordings` are those of the user's list of problems."""
    codes = [review.language for review in {mention.review for mention in mentions}]
    multilingual = SpanEncoder(threads, multilingual=True)
    if _foreign_share(codes) >= _MINORITY or _is_foreign(wordings):
        return Encoders(multilingual, multilingual)
    return Encoders(SpanEncoder(threads), multilingual if _foreign_share(codes) >= _STRAY else None)


def _is_foreign(wordings: list[str]) -> bool:
    """Names are often too short to tell, so the whole list is looked at too."""
    whole, *each = languages(tokenise([". ".join(wordings).lower(), *wordings]))
    return whole != ENGLISH or _foreign_share(each) >= _FOREIGN_LIST


def _foreign_share(codes: list[str]) -> float:
    return 1 - codes.count(ENGLISH) / len(codes) if codes else 0
