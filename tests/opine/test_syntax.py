import numpy as np

from opinionmill.opine.syntax import spacy_parser
from opinionmill.text.tokens import tokenise


def test_the_parse_does_not_depend_on_the_number_of_processes(camera_reviews, monkeypatch):
    monkeypatch.setattr(spacy_parser, "_CHUNK_SENTENCES", 5)
    tokens, steps = tokenise(camera_reviews[:40]), []
    alone = spacy_parser.parse(tokens, jobs=1)
    shared = spacy_parser.parse(tokens, jobs=2, progress=lambda done, total: steps.append(done / total))
    assert np.array_equal(alone.heads, shared.heads) and np.array_equal(alone.tags, shared.tags)
    assert len(steps) > 2 and steps[-1] == 1
