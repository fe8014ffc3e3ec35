"""Jin & Ho's lexicalized HMM, as a learner."""

from typing import Self

import numpy as np

from opinionmill.errors import InputError
from opinionmill.hmm.estimates import estimate
from opinionmill.hmm.labels import guess_opinion_words, label_tokens, polarity_by_sign, sentence_signs
from opinionmill.hmm.observations import observe
from opinionmill.hmm.orientation import opposite, reversals, token_roles
from opinionmill.hmm.pairing import estimate_links, match
from opinionmill.hmm.state_checks import check_state
from opinionmill.hmm.tags import BACKGROUND, hybrid_count, to_basic
from opinionmill.hmm.variants import DEFAULT_VARIANT, VARIANTS
from opinionmill.hmm.viterbi import Tables, decode
from opinionmill.text.tagged import ABSENT, Tagged
from opinionmill.text.tokens import Tokens
from opinionmill.text.training_set import State, TrainingSet, teaches_opinion_words, teaches_unnamed_aspects

_DISCOVERY_WEIGHT = 0.2
_LEAST_NO_OPINION_WEIGHT = 0.1


class LexicalizedHmm:
    """Where the seed has no opinion words, the model gives none.

    The setting `polarity_by_mood` then holds the polarity for each value of `sentence_signs`.
    """

    def __init__(self, settings: dict, arrays: dict[str, np.ndarray]) -> None:
        self.settings = settings
        # Copied, since a file's read-only arrays would have every loop compiled a second time.
        self.arrays = {name: array.copy() for name, array in arrays.items()}
        self.variant = VARIANTS[settings["variant"]]
        self.tables = Tables.of(self.arrays)

    @classmethod
    def fit(cls, training_set: TrainingSet, variant: str | None) -> Self:
        variant = variant or DEFAULT_VARIANT
        if variant not in VARIANTS:
            raise InputError(
                f"There is no learner named 'lhmm:{variant}'. Choose lhmm, lhmm:pos or lhmm:words."
            )
        tokens, labelled = training_set.examples.tokens, training_set.examples.triplets
        roles = token_roles(tokens)
        triplets = guess_opinion_words(tokens, labelled, roles)
        basic_tags, tags = label_tokens(tokens, triplets, roles)
        weights = _token_weights(training_set) if VARIANTS[variant].weighs_discoveries else np.ones(len(tags))
        seen = observe(tokens, VARIANTS[variant])
        arrays = estimate(seen, tags, weights, hybrid_count(basic_tags), VARIANTS[variant].fixed_weights)
        links = estimate_links(to_basic(tags, basic_tags, tokens.sentence_starts), roles, triplets, weights)

        seed = labelled[labelled["sentence"] < training_set.seed_sentences]
        null_opinions = not teaches_opinion_words(seed)
        settings = {
            "variant": variant,
            "categories": list(training_set.examples.categories),
            "null_aspects": teaches_unnamed_aspects(seed),
            "orientations": bool((seed["orientation"] != ABSENT).any()),
            "polarity_by_mood": polarity_by_sign(tokens, labelled, roles) if null_opinions else None,
        }
        training_set.progress(1, 1)
        return cls(settings, arrays | {"basic_tags": basic_tags, "links": links})

    def predict(self, tokens: Tokens) -> Tagged:
        tags, posteriors = decode(observe(tokens, self.variant), self.tables, self.variant.beam)
        return self.interpret(tokens, tags, posteriors)

    def interpret(self, tokens: Tokens, tags: np.ndarray, posteriors: np.ndarray) -> Tagged:
        """From hybrid tags to triplets. An entity with no opinion is dropped: the first pruning rule."""
        settings, roles = self.settings, token_roles(tokens)
        spans = to_basic(tags, self.arrays["basic_tags"], tokens.sentence_starts)
        null_opinions = settings.get("polarity_by_mood") is not None
        triplets = match(
            spans, roles, self.arrays["links"], posteriors, settings["null_aspects"], null_opinions
        )
        inside, outside = reversals(triplets, roles, tags != BACKGROUND, tokens.sentence_starts)
        orientations = opposite(triplets["orientation"], inside)
        triplets["polarity"] = opposite(orientations, outside)
        triplets["orientation"] = orientations if settings["orientations"] else ABSENT
        if null_opinions:
            signs = sentence_signs(tokens, roles)[triplets["sentence"]]
            usual = np.take(settings["polarity_by_mood"], signs)
            triplets["polarity"] = np.where(orientations == ABSENT, usual, triplets["polarity"])
            triplets[["opinion_start", "opinion_end", "orientation", "explicit"]] = ABSENT
        kept = triplets["confidence"] >= self.variant.least_confidence
        return Tagged(tokens, triplets[kept], tuple(settings["categories"]))

    def state(self) -> State:
        return self.settings, self.arrays

    @classmethod
    def from_state(cls, state: State) -> Self:
        check_state(*state)
        return cls(*state)


def _token_weights(training_set: TrainingSet) -> np.ndarray:
    """Discoveries count for less than the seed, and do not make opinions seem rarer than the seed shows them.

    A pool has more sentences with no opinion than most seeds. Counted in full, they would cost recall.
    """
    tokens, seed = training_set.examples.tokens, training_set.seed_sentences
    no_opinion = np.bincount(training_set.examples.triplets["sentence"], minlength=tokens.sentence_count) == 0
    seed_odds, found_odds = ((part.sum() + 1) / ((~part).sum() + 1) for part in np.split(no_opinion, [seed]))
    no_opinion_weight = np.clip(seed_odds / found_odds, _LEAST_NO_OPINION_WEIGHT, 1)
    weights = _DISCOVERY_WEIGHT * np.where(no_opinion, no_opinion_weight, 1)
    weights[:seed] = 1
    return weights.repeat(np.diff(tokens.sentence_starts))
