"""OPINE's steps after parsing, in order: features, potential opinions, orientation, opinions."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from opinionmill.errors import InputError
from opinionmill.opine.features.corpus import Corpus
from opinionmill.opine.features.explicit import ExplicitFeature, find_features
from opinionmill.opine.features.noun_phrases import Chunker, NounPhrase
from opinionmill.opine.morphology import singular
from opinionmill.opine.opinions.candidates import find_candidates
from opinionmill.opine.opinions.orientation import orient
from opinionmill.opine.opinions.selection import orientations, polarities, select
from opinionmill.opine.syntax.dependencies import Parse
from opinionmill.opine.syntax.rules import Rule
from opinionmill.opine.syntax.word_classes import EMPTY_NOUNS, KEYWORDS, LEXICON_AMENDMENTS
from opinionmill.text.lexical.lexicon import opinion_lexicon
from opinionmill.text.tagged import ABSENT, Tagged, blank_triplets
from opinionmill.text.tokens import Tokens, tokenise

FEWEST_SENTENCES = 100  # of reviews and background together
_FEWEST_OWN_SENTENCES = 10

# About how often a rule is right beside the best ones.
_RELIABILITY = {
    Rule.MODIFIER: 0.95,
    Rule.COMPLEMENT: 1.0,
    Rule.SHARED: 0.6,
    Rule.PRONOUN: 0.6,
    Rule.NEARBY: 0.6,
}


@dataclass(frozen=True, slots=True)
class Analysis:
    """The features and the opinions. `names[n]` is the feature that triplet `n` judges, or None."""

    features: dict[str, ExplicitFeature]
    tagged: Tagged
    names: list[str | None]
    heads: list[str]  # of each triplet's opinion phrase


def check_enough(tokens: Tokens, background: Sequence[Tokens] = ()) -> None:
    own = tokens.sentence_count
    if (
        own < _FEWEST_OWN_SENTENCES
        or own + sum(each.sentence_count for each in background) < FEWEST_SENTENCES
    ):
        raise InputError(
            f"Too few reviews to count from: they hold {own} English sentence{'s' * (own != 1)}, and finding "
            f"features with no labels needs {FEWEST_SENTENCES}. Add reviews, or use `tag`, "
            "which works on any number."
        )


def analyse(
    parse: Parse, product: str | None, background: Sequence[Tokens] = (), lexicon: bool = True
) -> Analysis:
    keywords = opinion_keywords(lexicon)
    corpus = Corpus([parse.tokens, *background])
    features, mentions = explicit_features(parse, product, corpus, keywords)
    candidates = find_candidates(parse, mentions, keywords)
    probabilities = orient(candidates, corpus, keywords).sentence
    labels = orientations(probabilities)
    chosen = select(candidates, parse, labels)

    uses, tokens = candidates.use[chosen], parse.tokens
    reliability = np.array([_RELIABILITY.get(rule, 0.8) for rule in Rule])[candidates.rule[chosen]]
    triplets = blank_triplets(len(chosen))
    triplets["sentence"] = tokens.sentence_starts.searchsorted(candidates.token_of_use[uses], "right") - 1
    triplets["aspect_start"], triplets["aspect_end"] = candidates.feature_span[chosen].T
    triplets["opinion_start"], triplets["opinion_end"] = candidates.span_of_use[uses].T
    triplets["polarity"] = polarities(candidates, labels)[chosen]
    triplets["orientation"] = labels[chosen]
    triplets["confidence"] = probabilities[chosen, labels[chosen]] * reliability
    order = np.lexsort((triplets["aspect_start"], triplets["opinion_start"]))
    names = [
        None if name == ABSENT else candidates.names[name] for name in candidates.name[chosen[order]].tolist()
    ]
    heads = [candidates.vocabulary[word][0] for word in candidates.word_of_use[uses[order]].tolist()]
    return Analysis(features, Tagged(tokens, triplets[order]), names, heads)


def opinion_keywords(lexicon: bool) -> dict[str, int]:
    """The words whose orientation is known beforehand."""
    known = {**opinion_lexicon(), **LEXICON_AMENDMENTS, **KEYWORDS} if lexicon else KEYWORDS
    return {word: sign for word, sign in known.items() if sign}


def explicit_features(
    parse: Parse, product: str | None, corpus: Corpus, keywords: Mapping[str, int]
) -> tuple[dict[str, ExplicitFeature], list[list[NounPhrase]]]:
    """The features, and each sentence's mentions of them."""
    chunker = Chunker(corpus, keywords)
    phrases, judged = [], Counter[str]()
    for tree in parse.trees():
        phrases.append(chunker.noun_phrases(tree))
        judged.update([mention.name for mention in phrases[-1] if chunker.is_judged(tree, mention)])
    mentioned = Counter(mention.name for mentions in phrases for mention in mentions)
    features = find_features(mentioned, judged, _product_names(product, mentioned, corpus), corpus, keywords)
    return features, [[each for each in mentions if each.name in features] for mentions in phrases]


def _product_names(product: str | None, frequencies: Counter[str], corpus: Corpus) -> list[str]:
    """The class as given ("mp3 player"), and its head. With none given, what reviewers call "this"."""
    if product:
        words = [singular(word) for word in tokenise([product]).sentence_words(0, folded=True)]
        return list(dict.fromkeys([" ".join(words), words[-1]]))
    nouns = [name for name in frequencies if name in corpus.numbers and name not in EMPTY_NOUNS]
    if not nouns or "this" not in corpus.numbers:
        return []
    return [max(nouns, key=lambda noun: corpus.pair_count("this", noun))]
