"""The numbers that stand for themes, phrases and terms in a block's labels."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from operator import attrgetter
from statistics import fmean

import numpy as np

from opinionmill.opine.opinions.strength import strengths
from opinionmill.report.mentions import Entry, Mention
from opinionmill.report.phrases import plain_spelling
from opinionmill.report.store.blocks import ANSWER, LABEL
from opinionmill.report.themes import IGNORE, RESERVED, THEME_KINDS, ThemeKind
from opinionmill.text.language import ENGLISH
from opinionmill.text.record import Opinion, Passage

Wording = tuple[str, str, str]  # a theme, a polarity, and words
_USUAL_STRENGTH = 0.5


class Codes[Key: Hashable]:
    """`keys[code]`. Code 0 stands for `blank`, and for every key that is not listed."""

    def __init__(self, blank: Key, keys: Iterable[Key]) -> None:
        self.keys = list(dict.fromkeys([blank, *keys]))
        self._codes = {key: code for code, key in enumerate(self.keys)}

    def __len__(self) -> int:
        return len(self.keys)

    def code(self, key: Key) -> int:
        return self._codes.get(key, 0)

    def of(self, keys: Iterable[Key]) -> list[int]:
        code = self._codes.get
        return [code(key, 0) for key in keys]


class Codebook:
    """It lists what the labelled `sample` holds, and the `named` themes of each kind.

    Wordings and terms are in the order in which equally common ones are shown.
    """

    def __init__(
        self, sample: Sequence[Mention], named: Mapping[ThemeKind, Iterable[str]], questions: Iterable[str]
    ) -> None:
        self.questions = Codes("", questions)
        self.themes = {
            kind: Codes("", sorted({*named[kind], *map(attrgetter(kind), sample), *RESERVED}))
            for kind in THEME_KINDS
        }
        self.terms = Codes(("", ""), sorted({(one.topic, one.reason) for one in sample if one.reason}))
        self.wordings: dict[ThemeKind, Codes[Wording]] = {}
        self.strengths: dict[ThemeKind, np.ndarray] = {}  # of each wording
        # Of the names, terms and wordings that are not English:
        self.languages = {one.term: one.language for one in sample}
        strength = _strengths(sample)
        for kind in THEME_KINDS:
            groups = defaultdict(list)
            for place, wording in zip(*_wordings(sample, kind), strict=True):
                groups[wording].append(place)
                self.languages[wording[2]] = sample[place].language
            means = {
                key: fmean([strength[place] for place in some]) for key, some in groups.items() if key[2]
            }
            by_fit = kind in ("problem", "request")
            fits = {key: by_fit and max(sample[place].fit for place in groups[key]) for key in means}
            order = sorted(means, key=lambda key: (-fits[key], -means[key], key))
            self.wordings[kind] = Codes(("", "", ""), order)
            self.strengths[kind] = np.array([_USUAL_STRENGTH, *map(means.__getitem__, order)])
        for one in sample:
            for name in (one.problem, one.request) if one.language != ENGLISH else ():
                if name.lower() in plain_spelling(one.quote):
                    self.languages[name] = one.language
        self.languages = {words: code for words, code in self.languages.items() if words and code != ENGLISH}

    def labels(self, mentions: Sequence[Mention], opinions: np.ndarray) -> np.ndarray:
        """Both are all of one chunk's. Those that the user's sheet ignores are left out."""
        labels = np.zeros(len(mentions), LABEL)
        labels["review"], labels["polarity"] = opinions["review"], opinions["polarity"]
        labels["opinion"] = np.arange(len(mentions))
        labels["question"] = self.questions.of(map(attrgetter("question"), mentions))
        labels["term"] = self.terms.of(map(attrgetter("topic", "reason"), mentions))
        labels["fit"] = list(map(attrgetter("fit"), mentions))
        for kind in THEME_KINDS:
            labels[kind] = self.themes[kind].of(map(attrgetter(kind), mentions))
            places, wordings = _wordings(mentions, kind)
            labels[f"{kind}_wording"][places] = self.wordings[kind].of(wordings)
        return labels[np.array([mention.topic != IGNORE for mention in mentions], bool)]

    def answers(self, reviews: Sequence[Entry]) -> np.ndarray:
        code = self.questions.code
        pairs = [(place, code(name)) for place, one in enumerate(reviews) for name, _, _ in one.answers]
        return np.array(pairs, ANSWER)


def _wordings(mentions: Sequence[Mention], kind: ThemeKind) -> tuple[list[int], list[Wording]]:
    """The places of those that have a theme of that kind, and their wordings."""
    themes = list(map(attrgetter(kind), mentions))
    places = [place for place, theme in enumerate(themes) if theme]
    return places, [(themes[at], mentions[at].polarity, mentions[at].wording(kind)) for at in places]


def _strengths(mentions: Sequence[Mention]) -> list[float]:
    """Each one's, from 0 to 1. Only English words are ranked."""
    passages: dict[tuple[Entry, bool], Passage] = {}
    keys = []
    for one in mentions:
        if not (one.opinion and one.language == ENGLISH):
            keys.append("")
            continue
        start, end = one.opinion
        opinion: Opinion = {
            "aspect": None,
            "opinion": {"text": one.text[start:end], "start": start, "end": end},
            "polarity": one.polarity,
            "confidence": one.confidence,
        }
        passage = passages.setdefault((one.review, one.in_title), {"text": one.text, "opinions": []})
        passage["opinions"].append(opinion)
        keys.append(one.text[start:end].lower())
    known = strengths(passages.values())
    return [known.get(key, _USUAL_STRENGTH) for key in keys]
