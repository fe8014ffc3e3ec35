"""The sentences most worth a person's time to label, with the model's guesses filled in."""

import random
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import sparse

from opinionmill.errors import InputError
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import Source, read_reviews
from opinionmill.model.model import Model, load
from opinionmill.text.language import not_english
from opinionmill.text.record import Passage
from opinionmill.text.tagged import ABSENT, Tagged
from opinionmill.text.tokens import Tokens, ranges, tokenise

MOST_CHARACTERS = 3_000_000  # of texts that are looked at: about 35,000 sentences
_SHORTEST, _LONGEST = 3, 50  # tokens; a person labels longer sentences badly
# The best of a whole large pool are mere strings of common words ("very very good app"), so only a
# random shortlist competes. The words' worth still comes from the whole.
_SHORTLIST = 700
_PLAIN_WORD = 0.1  # the weight of a word that is never in an aspect or an opinion; one that always is has 1
_REPEAT = 0.5  # what is left of a word's worth each time that it is labelled
_EFFORT = 0.8  # a sentence costs its length to this power


def suggest(
    texts: Source,
    model: Model | None = None,
    *,
    count: int = 100,
    labelled: Sequence[Passage] = (),
    random_seed: int = 0,
) -> list[Passage]:
    """Up to `count` sentences of `texts`, best first, none of them already `labelled`.

    A sentence is worth most if it is short, and its likely aspects and opinion words are common in the texts
    but not yet labelled or chosen. Favouring the model's doubts as well gave worse seeds.
    """
    if count < 1:
        raise InputError(f"The count is {count}, and must be above 0.")
    texts = Account().distinct_texts(read_reviews(texts))
    model = model or load()
    known = tokenise([passage["text"] for passage in labelled])
    sentences = _candidates(tokenise(_sample(texts, random_seed)), known)
    if not sentences:
        raise InputError("There is no English sentence of three words or more that is not labelled yet.")
    tagged = model.learner.predict(tokenise(sentences))
    offered = random.Random(random_seed).sample(
        range(len(sentences)), min(len(sentences), max(_SHORTLIST, 7 * count))
    )
    found, chosen = tagged.opinions(), _best(tagged, sorted(offered), known, count)
    return [{"text": sentences[place], "opinions": found[place]} for place in chosen]


def _sample(texts: Iterable[str], random_seed: int) -> list[str]:
    """All the texts, or an even sample of them, in one pass and bounded memory."""
    generator, kept, size, share = random.Random(random_seed), [], 0, 1.0
    for text in texts:
        if (lot := generator.random()) < share:
            kept.append((lot, text))
            size += len(text)
        while size > MOST_CHARACTERS:
            share *= 0.8
            kept = [(lot, text) for lot, text in kept if lot < share]
            size = sum(len(text) for _, text in kept)
    return [text for _, text in kept]


def _candidates(tokens: Tokens, known: Tokens) -> list[str]:
    """Distinct sentences of a fair length, in English."""
    seen = {tuple(known.sentence_words(sentence)) for sentence in range(known.sentence_count)}
    sentences = []
    for sentence, text in enumerate(tokens.sentence_texts()):
        words = tuple(tokens.sentence_words(sentence))
        if _SHORTEST <= len(words) <= _LONGEST and words not in seen:
            seen.add(words)
            sentences.append(text)
    foreign = not_english(tokenise(sentences))
    return [text for text, skipped in zip(sentences, foreign, strict=True) if not skipped]


def _best(tagged: Tagged, offered: list[int], known: Tokens, count: int) -> list[int]:
    """The offered texts that cover the most of the words' worth for their length, chosen greedily."""
    tokens, triplets = tagged.tokens, tagged.triplets
    in_span = np.zeros(len(tokens.ids), bool)
    for role in ("aspect", "opinion"):
        starts, ends = triplets[f"{role}_start"], triplets[f"{role}_end"]
        in_span[ranges(starts, np.where(starts == ABSENT, 0, ends - starts))] = True
    uses = np.bincount(tokens.ids)
    weights = np.maximum(np.bincount(tokens.ids, in_span) / uses, _PLAIN_WORD)
    taught = dict(zip(known.words, np.bincount(known.ids).tolist(), strict=True))
    worth = np.sqrt(uses) * _REPEAT ** np.array([taught.get(word, 0) for word in tokens.words], float)

    lengths = np.diff(tokens.sentence_starts[tokens.text_starts])
    holds = sparse.csr_array((weights[tokens.ids], (np.repeat(np.arange(len(lengths)), lengths), tokens.ids)))
    holds.data = np.minimum(holds.data, 2)  # a word said many times teaches no more than twice
    holds, effort = holds[offered], lengths[offered] ** _EFFORT
    chosen: list[int] = []
    for _ in range(min(count, len(offered))):
        gains = holds @ worth / effort
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        worth[holds.indices[holds.indptr[best] : holds.indptr[best + 1]]] *= _REPEAT
    return [offered[place] for place in chosen]
