import re

import pytest

from opinionmill.text.negation import BARE_CONTRACTIONS, NEGATOR_PATTERN, NEGATORS
from opinionmill.text.tokens import tokenise

NEGATING = [*BARE_CONTRACTIONS, "Not", "barely", "cannot", "isn't", "DON’T", "does n't", "can 't"]


@pytest.mark.parametrize("words", [*NEGATING, "note", "want", "knot", "nonetheless", "it's"])
def test_the_pattern_and_the_tokens_agree_on_what_negates(words):
    text = f"it {words} work"
    in_tokens = not set(NEGATORS).isdisjoint(tokenise([text]).words)
    assert bool(re.search(NEGATOR_PATTERN, text, re.IGNORECASE)) == in_tokens == (words in NEGATING)
