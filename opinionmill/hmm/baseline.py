"""The paper's rule baseline: Table 4's patterns, and orientations propagated through WordNet."""

from collections import deque
from functools import cache
from typing import Self

import numpy as np
from nltk.chunk import RegexpParser
from nltk.tree import Tree

from opinionmill.errors import InputError
from opinionmill.text.lexical import wordnet
from opinionmill.text.lexical.pos import PARTS_OF_SPEECH, parts_of_speech
from opinionmill.text.tagged import NEGATIVE, NEUTRAL, POSITIVE, Tagged, blank_triplets
from opinionmill.text.tokens import Tokens
from opinionmill.text.training_set import State, TrainingSet

# The longer patterns go first. The last can then have no noun after it, as the table asks.
_TABLE_4 = RegexpParser(
    """MATCH: {<JJ><JJ><NN|NNS>}
              {<RB|RBR|RBS><JJ><NN|NNS>}
              {<JJ><NN|NNS>}
              {<NN|NNS><JJ>}"""
)
# The paper has 25 of each, and does not list them.
_SEEDS = {
    POSITIVE: "good great excellent nice amazing awesome fantastic perfect wonderful superb easy fast clear "
    "sharp beautiful reliable happy solid useful comfortable convenient impressive outstanding sturdy smooth",
    NEGATIVE: "bad poor terrible awful horrible slow difficult blurry noisy weak heavy expensive useless "
    "disappointing annoying flimsy defective ugly awkward unreliable bulky confusing dull faulty mediocre",
}


class RuleBaseline:
    """It has the learner interface but ignores the labels. An adjective in neither list is neutral."""

    @classmethod
    def fit(cls, training_set: TrainingSet, variant: str | None) -> Self:
        if variant:
            raise InputError(f"The baseline has no variant {variant!r}.")
        return cls()

    def predict(self, tokens: Tokens) -> Tagged:
        numbered = list(enumerate(PARTS_OF_SPEECH[part] for part in parts_of_speech(tokens).tolist()))
        starts, found = tokens.sentence_starts.tolist(), []
        for sentence in range(tokens.sentence_count):
            for chunk in _TABLE_4.parse(numbered[starts[sentence] : starts[sentence + 1]]):
                if isinstance(chunk, Tree):
                    (noun,) = (at for at, part in chunk if part.startswith("NN"))
                    found += [(sentence, noun, at) for at, part in chunk if part == "JJ"]
        sentences, nouns, adjectives = np.array(found, np.int32).reshape(-1, 3).T
        triplets = blank_triplets(len(found))
        triplets["sentence"], triplets["confidence"] = sentences, 1.0
        triplets["aspect_start"], triplets["aspect_end"] = nouns, nouns + 1
        triplets["opinion_start"], triplets["opinion_end"] = adjectives, adjectives + 1
        known = orientations()
        triplets["polarity"] = [known.get(tokens.folded[word], NEUTRAL) for word in tokens.ids[adjectives]]
        return Tagged(tokens, triplets)

    def state(self) -> State:
        return {}, {}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls()


@cache
def orientations() -> dict[str, int]:
    """The seeds, grown by synonyms and antonyms until no word is new. The nearest seed decides."""
    known = {word: orientation for orientation, words in _SEEDS.items() for word in words.split()}
    waiting = deque(known)
    while waiting:
        word = waiting.popleft()
        alike = dict.fromkeys(wordnet.related(word, "a", "synonym"), known[word])
        opposed = dict.fromkeys(wordnet.related(word, "a", "antonym"), POSITIVE + NEGATIVE - known[word])
        for other, orientation in (alike | opposed).items():
            if other not in known:
                known[other] = orientation
                waiting.append(other)
    return known
