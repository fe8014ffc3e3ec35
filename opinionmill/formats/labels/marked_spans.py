"""Opinions from the spans that a labelling tool marks. The names of the labels say what each span is."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

from opinionmill.formats.labels.checks import Findings, Located, aspects_near, opinion_at
from opinionmill.formats.labels.tool_exports import Annotation, Region, annotation_of
from opinionmill.text.lexical.lexicon import opinion_lexicon
from opinionmill.text.record import KINDS, POLARITIES, Kind, Opinion, Polarity

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ROLES = {
    **dict.fromkeys(("aspect", "asp", "target", "feature", "entity"), "aspect"),
    **dict.fromkeys(("opinion", "op", "sentiment", "expression"), "opinion"),
}
_POLARITIES: dict[str, Polarity] = {
    **{spelling: polarity for polarity in POLARITIES for spelling in (polarity, polarity[:3])},
    "praise": "positive",
    "complaint": "negative",
}
_FILLERS = {"term", "word", "words", "span", "phrase", "polarity"}


class _Meaning(NamedTuple):
    """What a span's labels say. `category` is what is left of them, such as FOOD."""

    role: str | None
    polarity: Polarity | None
    kind: Kind | None
    category: str


def read_marked_spans(values: Iterable[tuple[str, Any]], findings: Findings) -> list[Located]:
    """`values` are the objects that a tool exported, each with where it stands."""
    annotations = []
    for where, value in values:
        with findings.at(where):
            if annotation := annotation_of(value):
                annotations.append((where, annotation))
            else:
                findings.remark(where, "A task that was skipped or has no annotation is not used")
    bare_role = _role_of_bare_polarities([annotation for _, annotation in annotations])
    records: list[Located] = []
    for where, annotation in annotations:
        with findings.at(where):
            opinions = _opinions(annotation, bare_role, partial(findings.remark, where))
            records.append((where, {"text": annotation.text, "opinions": opinions}))
    return records


def _meaning(labels: list[str]) -> _Meaning:
    words = [word for label in labels for word in _WORD.findall(label)]
    lower = [word.lower() for word in words]
    known = {*_ROLES, *_POLARITIES, *KINDS, *_FILLERS}
    category = " ".join(word for word in words if word.lower() not in known)
    kind = next((kind for kind in KINDS if kind in lower), None)
    role = next(
        (_ROLES[word] for word in lower if word in _ROLES),
        "opinion" if kind else "aspect" if category else None,
    )
    return _Meaning(
        role, next((_POLARITIES[word] for word in lower if word in _POLARITIES), None), kind, category
    )


def _role_of_bare_polarities(annotations: list[Annotation]) -> str:
    """What spans labelled just "positive" are: what no other label is for, or what their words suggest."""
    spans = [
        (_meaning(region.labels).role, one.text[slice(*region.place)].lower().split())
        for one in annotations
        for region in one.regions.values()
    ]
    if len(named := {role for role, _ in spans if role}) == 1:
        return "opinion" if "aspect" in named else "aspect"
    judging = [not opinion_lexicon().keys().isdisjoint(words) for role, words in spans if not role]
    return "opinion" if 2 * sum(judging) > len(judging) else "aspect"


def _opinions(annotation: Annotation, bare_role: str, remark: Callable[[str], None]) -> list[Opinion]:
    """Linked spans are paired. In a text with no links, an opinion goes with its nearest aspect."""
    regions = dict(sorted(annotation.regions.items(), key=lambda pair: pair[1].place))
    aspects = {id: one for id, one in regions.items() if (_meaning(one.labels).role or bare_role) == "aspect"}
    pairs: list[tuple[str | None, str | None, list[str]]] = []
    for *ends, labels in annotation.links:
        if not regions.keys() >= set(ends):
            raise ValueError("a relation names a span that is not there")
        aspect, phrase = sorted(ends, key=lambda id: id not in aspects)
        if aspect in aspects and phrase not in aspects:
            pairs.append((aspect, phrase, labels))
        else:
            remark("A relation that does not join an aspect and an opinion is not used")
    linked = {phrase for _, phrase, _ in pairs}
    by_place = {} if annotation.links else {region.place: id for id, region in aspects.items()}
    for phrase in (id for id in regions if id not in aspects and id not in linked):
        near = aspects_near(annotation.text, regions[phrase].place, list(by_place))
        pairs += [(by_place[place], phrase, []) for place in near] or [(None, phrase, [])]
    paired = {aspect for aspect, _, _ in pairs}
    for aspect in (id for id in aspects if id not in paired):
        if _meaning(aspects[aspect].labels + annotation.labels).polarity:
            pairs.append((aspect, None, []))
        else:
            remark("An aspect with no opinion and no polarity is not used")
    return [
        _opinion(annotation, regions.get(aspect or ""), regions.get(phrase or ""), labels)
        for aspect, phrase, labels in pairs
    ]


def _opinion(
    annotation: Annotation, aspect: Region | None, phrase: Region | None, link: list[str]
) -> Opinion:
    """The polarity is that of the link, the opinion, the aspect or the whole text, in that order."""
    meanings = [
        _meaning(labels)
        for labels in (
            link,
            phrase.labels if phrase else [],
            aspect.labels if aspect else [],
            annotation.labels,
        )
    ]
    places = (aspect.place if aspect else None, phrase.place if phrase else None)
    if (polarity := next((one.polarity for one in meanings if one.polarity), None)) is None:
        words = annotation.text[slice(*(places[1] or places[0] or (0, 0)))]
        raise ValueError(
            f"{words[:40]!r} has no polarity; put positive, negative or neutral in a label's name"
        )
    opinion = opinion_at(annotation.text, *places, polarity)
    if opinion["aspect"] and meanings[2].category:
        opinion["aspect"]["category"] = meanings[2].category
    if kind := meanings[0].kind or meanings[1].kind:
        opinion["kind"] = kind
    return opinion
