"""`discover`: features and opinions from reviews alone, with no labels and no trained tagger."""

import os
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field

import orjson

from opinionmill.errors import InputError
from opinionmill.formats.reviews.accounting import Account, Fate
from opinionmill.formats.reviews.sources import Source, read_reviews
from opinionmill.opine.analysis import analyse, check_enough
from opinionmill.opine.feature_tree import Feature, feature_tree
from opinionmill.opine.syntax.spacy_parser import parse
from opinionmill.system.overwriting import guarded
from opinionmill.text.language import ENGLISH, languages, set_language, skip_reason
from opinionmill.text.record import Passage, Record
from opinionmill.text.tokens import tokenise
from opinionmill.text.training_set import Progress

TREE = "tree of features"

MOST_CHARACTERS = 150_000_000  # of reviews, and of background text: about 25M words, and 10 GB of memory


@dataclass(frozen=True, slots=True)
class DiscoverResult:
    """A record for every row, in order, and the tree of features with the product at its root."""

    records: list[Record] = field(repr=False)
    tree: Feature = field(repr=False)
    account: Account

    def save_tree(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        with guarded(path, TREE, force=force) as stream:
            stream.write(
                orjson.dumps(asdict(self.tree), option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)
            )


def discover(
    reviews: Source,
    product: str,
    *,
    background: Source | None = None,
    lexicon: bool = True,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> DiscoverResult:
    """Run OPINE on reviews of one kind of `product`, such as "camera".

    `background` is more text on the same subject. It is counted but not parsed, so it costs little.
    `lexicon=False` leaves out the opinion lexicon. `progress` follows the parsing.
    """
    if not any(character.isalpha() for character in product):
        raise InputError('Name the kind of product that is reviewed, such as "camera" or "restaurant".')
    if jobs is not None and jobs < 1:
        raise InputError(f"Parsing needs at least one process, not {jobs}.")
    account = Account()
    rows = _limited(account.fates(read_reviews(reviews)), lambda row: len(row[0].text), "reviews")
    # Each text is parsed and counted once, so that a copied review is no evidence for anything.
    english = (review for review, fate in rows if fate is not Fate.SKIPPED)
    texts = list(dict.fromkeys(text for review in english for text in (review.text, review.title)))
    others = (
        []
        if background is None
        else _limited(Account().distinct_texts(read_reviews(background)), len, "background text")
    )
    own = set(texts)
    tokens, extra = tokenise(texts), [tokenise([text for text in others if text not in own])]
    check_enough(tokens, extra)

    analysis = analyse(parse(tokens, jobs=jobs, progress=progress), product, extra, lexicon)
    found = dict(zip(texts, analysis.tagged.opinions(), strict=True))
    records, counted = [], dict.fromkeys(texts, 0)
    account.no_opinion = 0
    judged = [review.text.strip() or review.title.strip() for review, _ in rows]
    for (review, fate), text, language in zip(rows, judged, languages(tokenise(judged)), strict=True):
        opinions = [found.get(review.text, []), found.get(review.title, [])]
        # Rows with one text get their own copies, so that correcting one leaves the others alone.
        records.append(review.record(*orjson.loads(orjson.dumps(opinions))))
        if text:
            set_language(records[-1], language, None if language == ENGLISH else skip_reason([ENGLISH]))
        if fate is Fate.USED:
            account.no_opinion += not (records[-1]["opinions"] or opinions[1])
            counted[review.text] += 1
            counted[review.title] += 1
    passages: list[Passage] = [{"text": text, "opinions": opinions} for text, opinions in found.items()]
    return DiscoverResult(records, feature_tree(product, analysis, passages, list(counted.values())), account)


def _limited[Item](items: Iterable[Item], length: Callable[[Item], int], name: str) -> list[Item]:
    """All of them, unless they pass the limit; the rest is then not read."""
    kept, size = [], 0
    for item in items:
        kept.append(item)
        if (size := size + length(item)) > MOST_CHARACTERS:
            raise InputError(
                f"There are over {MOST_CHARACTERS:,} characters of {name}, which is all that discover takes. "
                "Give it a sample, or let `bootstrap` train a model that tags any amount."
            )
    return kept
