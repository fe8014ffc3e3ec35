import random

import numpy as np
import orjson

from opinionmill.formats.output.opinion_json import written_opinions
from opinionmill.formats.output.writing import json_lines
from opinionmill.text.tagged import ABSENT, Tagged, blank_triplets
from opinionmill.text.tokens import tokenise


def test_compiled_json_is_byte_for_byte_that_of_the_dictionaries():
    rng = random.Random(0)
    parts = ["ab", " ", " ", '"', "\\", "\t", "\x01", "\x7f", "é", "क", "😀", "\ud83d", ". ", "x" * 300]
    tokens = tokenise(["".join(rng.choices(parts, k=rng.randrange(20))) for _ in range(500)])
    triplets = blank_triplets(1500)
    triplets["sentence"] = sorted(rng.choices(range(tokens.sentence_count), k=len(triplets)))
    for triplet in triplets:
        first, stop = tokens.sentence_starts[triplet["sentence"] :][:2]
        for role in rng.choice([["aspect"], ["opinion"], ["aspect", "opinion"]]):
            triplet[f"{role}_start"], triplet[f"{role}_end"] = sorted(rng.sample(range(first, stop + 1), 2))
        for name, values in {"category": 2, "orientation": 3, "explicit": 2, "kind": 4}.items():
            triplet[name] = rng.randrange(ABSENT, values)
        triplet["polarity"] = rng.randrange(3)
        triplet["confidence"] = rng.choice([0, 1, ABSENT, 0.5, 0.05, 0.0004, 0.9996, rng.random()])
    tagged = Tagged(tokens, triplets, ('"confidence":1}', "größe"))
    assert len(np.unique(tagged.text_numbers())) < len(tokens.texts)

    def lines(found):
        return json_lines(
            {"text": text, "opinions": some} for text, some in zip(tokens.texts, found, strict=True)
        )

    written, expected = lines(written_opinions(tagged)), lines(tagged.opinions())
    assert written == expected
    assert sum(len(orjson.loads(line)["opinions"]) for line in written.splitlines()) == len(triplets)
