"""The sentences most worth a person's time to label, with the model's guesses filled in."""

import random
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from scipy import sparse

from opinionmill.errors import InputError
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.formats.reviews.sources import Source, read_reviews
from opinionmill.model.learner import Learner
from opinionmill.model.model import Model, load
from opinionmill.text.language import ENGLISH, languages
from opinionmill.text.record import Passage
from opinionmill.text.tagged import ABSENT, NEGATIVE, POSITIVE, Tagged
from opinionmill.text.tokens import Tokens, ranges, tokenise

MOST_CHARACTERS = 3_000_000  # of texts that are looked at: about 35,000 sentences
_SHORTEST, _LONGEST = 3, 50  # tokens; a person labels longer sentences badly
# The best of a whole large pool are mere strings of common words ("very very good app"), so only a
# shortlist competes, drawn by priority. The words' worth still comes from the whole.
_SHORTLIST = 700
_PLAIN_WORD = 0.1  # the weight of a word that is never in an aspect or an opinion; one that always is has 1
_REPEAT = 0.5  # what is left of a word's worth each time that it is labelled
_EFFORT = 0.7  # a sentence costs its length to this power
# What each sign of a wrong reading adds to a sentence's priority of 1.
_DOUBT, _AGAINST_RATING, _MISSED_COMPLAINT, _STORY = 2.0, 1.5, 1.5, 0.5
_STORY_SENTENCES = 3
_FULL_SENTENCE = 10  # tokens; a shorter one has its priority cut in proportion


def suggest(
    texts: Source,
    model: Model | None = None,
    *,
    count: int = 100,
    labelled: Sequence[Passage] = (),
    random_seed: int = 0,
) -> list[Passage]:
    """Up to `count` sentences of the reviews, best first, none of them already `labelled`.

    `texts` is a list of texts, a file or a frame. Ratings, where it has them, help the choice.
    """
    model = model or load()
    reviews = Account(languages=model.languages).rated_texts(read_reviews(texts))
    return choose(reviews, model, count, labelled, random_seed)


def choose(
    reviews: Iterable[RatedText], model: Model, count: int, labelled: Sequence[Passage], random_seed: int = 0
) -> list[Passage]:
    """Sentences that the model may misread, and whose words are common but not yet labelled or chosen."""
    if count < 1:
        raise InputError(f"The count of sentences must be above 0, not {count}.")
    known, sample = tokenise([passage["text"] for passage in labelled]), _sample(reviews, random_seed)
    tokens = tokenise([review.text for review in sample])
    learner, codes = _learner_for(model, tokens)
    tagged = learner.predict(tokens)
    candidates, sentences = _candidates(tokens, known, codes), tokens.sentence_texts()
    if not len(candidates):
        raise InputError("The model can read no sentence of three words or more that is not labelled yet.")
    priorities = _priorities(tagged, np.array([review.leaning for review in sample]))
    lots = np.random.default_rng(random_seed).exponential(size=len(candidates)) / priorities[candidates] ** 2
    offered = np.sort(candidates[lots.argsort()[: max(_SHORTLIST, 7 * count)]])
    chosen = [sentences[place] for place in _best(tagged, offered, priorities, known, count)]
    found = learner.predict(tokenise(chosen)).opinions()
    return [{"text": text, "opinions": opinions} for text, opinions in zip(chosen, found, strict=True)]


def _learner_for(model: Model, tokens: Tokens) -> tuple[Learner, Sequence[str]]:
    """One learner, and its languages. Of a model's two, it is that of most of the texts."""
    if model.foreign_learner is None:
        return model.learner, model.languages
    if 2 * languages(tokens, model.languages).count(ENGLISH) >= len(tokens.texts):
        return model.learner, [ENGLISH]
    return model.foreign_learner, [code for code in model.languages if code != ENGLISH]


def _priorities(tagged: Tagged, leanings: np.ndarray) -> np.ndarray:
    """For each sentence, how much it needs a person. `leanings` has the side of each review's rating."""
    tokens, triplets = tagged.tokens, tagged.triplets
    owners, review_of = triplets["sentence"], tokens.text_of_sentences()
    praises, complains = (
        np.bincount(owners[triplets["polarity"] == side], minlength=tokens.sentence_count) > 0
        for side in (POSITIVE, NEGATIVE)
    )
    doubt = np.zeros(tokens.sentence_count)
    np.maximum.at(doubt, owners, np.minimum(2 * (1 - triplets["confidence"]), 1))
    low, high = leanings[review_of] < 0, leanings[review_of] > 0
    review_complains = np.bincount(review_of, complains)[review_of] > 0
    priorities = (
        1
        + _DOUBT * doubt
        + _AGAINST_RATING * ((low & praises) | (high & complains))
        + _MISSED_COMPLAINT * (low & ~complains) * np.where(review_complains, 0.5, 1)
        + _STORY * (np.diff(tokens.text_starts)[review_of] >= _STORY_SENTENCES)
    )
    return priorities * np.minimum(np.diff(tokens.sentence_starts) / _FULL_SENTENCE, 1)


def _sample(reviews: Iterable[RatedText], random_seed: int) -> list[RatedText]:
    """All the reviews, or an even sample of them, in one pass and bounded memory."""
    generator, kept, size, share = random.Random(random_seed), [], 0, 1.0
    for review in reviews:
        if (lot := generator.random()) < share:
            kept.append((lot, review))
            size += len(review.text)
        while size > MOST_CHARACTERS:
            share *= 0.8
            kept = [(lot, review) for lot, review in kept if lot < share]
            size = sum(len(review.text) for _, review in kept)
    return [review for _, review in kept]


def _candidates(tokens: Tokens, known: Tokens, codes: Sequence[str]) -> np.ndarray:
    """The numbers of the distinct sentences of a fair length, in one of these languages."""
    seen = {tuple(known.sentence_words(sentence)) for sentence in range(known.sentence_count)}
    fresh = np.zeros(tokens.sentence_count, bool)
    for sentence in range(tokens.sentence_count):
        words = tuple(tokens.sentence_words(sentence))
        fresh[sentence] = _SHORTEST <= len(words) <= _LONGEST and words not in seen
        seen.add(words)
    found = languages(tokenise(list(compress(tokens.sentence_texts(), fresh))), codes)
    return np.flatnonzero(fresh)[np.isin(found, codes)]


def _best(
    tagged: Tagged, offered: np.ndarray, priorities: np.ndarray, known: Tokens, count: int
) -> list[int]:
    """Greedy coverage of the words' worth, for each sentence's length and priority."""
    tokens, triplets = tagged.tokens, tagged.triplets
    in_span = np.zeros(len(tokens.ids), bool)
    for role in ("aspect", "opinion"):
        starts, ends = triplets[f"{role}_start"], triplets[f"{role}_end"]
        in_span[ranges(starts, np.where(starts == ABSENT, 0, ends - starts))] = True
    uses = np.bincount(tokens.ids)
    weights = np.maximum(np.bincount(tokens.ids, in_span) / uses, _PLAIN_WORD)
    taught = dict(zip(known.words, np.bincount(known.ids).tolist(), strict=True))
    worth = np.sqrt(uses) * _REPEAT ** np.array([taught.get(word, 0) for word in tokens.words], float)

    lengths = np.diff(tokens.sentence_starts)
    holds = sparse.csr_array((weights[tokens.ids], (np.repeat(np.arange(len(lengths)), lengths), tokens.ids)))
    holds.data = np.minimum(holds.data, 2)  # a word said many times teaches no more than twice
    holds, effort = holds[offered], lengths[offered] ** _EFFORT / priorities[offered]
    chosen: list[int] = []
    for _ in range(min(count, len(offered))):
        gains = holds @ worth / effort
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        worth[holds.indices[holds.indptr[best] : holds.indptr[best + 1]]] *= _REPEAT
    return offered[chosen].tolist()
