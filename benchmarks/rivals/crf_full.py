"""CRFsuite with parts of speech and the opinion lexicon, and a second model that pairs the spans.

It borrows our tokeniser and part-of-speech tagger, which are far faster than NLTK's or spaCy's.
"""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.rivals import crf_lean
from benchmarks.rivals.spans import (
    ASPECT,
    Judge,
    Span,
    Tagger,
    from_bio,
    labelled_spans,
    paired,
    to_bio,
    triplet,
)
from opinionmill.text.lexical.lexicon import opinion_lexicon
from opinionmill.text.lexical.pos import PARTS_OF_SPEECH, parts_of_speech
from opinionmill.text.tokens import tokenise

Sentence = tuple[int, list[str], list[str], list[int], list[int]]  # text number, words, parts, starts, ends


def train(seed: list[dict], judge: Judge, path: Path) -> None:
    examples, pairs = [], []
    for number, words, parts, starts, _ in _sentences([record["text"] for record in seed]):
        tags = to_bio(starts, labelled_spans(seed[number]))
        examples.append((_features(words, parts), tags))
        linked = (each for each in seed[number]["opinions"] if each["aspect"])
        right = {(each["aspect"]["start"], each["opinion"]["start"]) for each in linked}
        for aspect, opinion, items in _pairs(words, parts, from_bio(tags)):
            pairs.append(([items], [str((starts[aspect[0]], starts[opinion[0]]) in right)]))
    crf_lean.fit_best(examples, path, lambda: judge(load(path, learned_pairing=False)))
    crf_lean.fit_best(pairs, path.with_suffix(".pairs"), lambda: judge(load(path)))


def load(path: Path, learned_pairing: bool = True) -> Tagger:
    crf = crf_lean.open_crf(path)
    pairing = crf_lean.open_crf(path.with_suffix(".pairs")) if learned_pairing else None

    def tag(texts: list[str]) -> list[dict]:
        records: list[dict] = [{"text": text, "opinions": []} for text in texts]
        for number, words, parts, starts, ends in _sentences(texts):
            spans = from_bio(crf.tag(_features(words, parts)))
            text, found = texts[number], records[number]["opinions"]
            placed = {span: (starts[span[0]], ends[span[1] - 1], span[2]) for span in spans}
            if pairing is None:
                found += paired({"text": text, "spans": placed.values()})["opinions"]
                continue
            links = [pair for *pair, items in _pairs(words, parts, spans) if pairing.tag([items]) == ["True"]]
            found += [triplet(text, placed[aspect], placed[opinion]) for aspect, opinion in links]
            alone = set(spans) - {opinion for _, opinion in links}
            found += [triplet(text, None, placed[span]) for span in sorted(alone) if span[2] != ASPECT]
        return records

    return tag


def _sentences(texts: list[str]) -> Iterator[Sentence]:
    tokens = tokenise(texts)
    words = [tokens.folded[number] for number in tokens.ids.tolist()]
    parts = [PARTS_OF_SPEECH[part] for part in parts_of_speech(tokens).tolist()]
    starts, ends, edges = tokens.starts.tolist(), tokens.ends.tolist(), tokens.sentence_starts.tolist()
    for number, first, stop in zip(tokens.text_of_sentences().tolist(), edges, edges[1:], strict=False):
        yield number, words[first:stop], parts[first:stop], starts[first:stop], ends[first:stop]


def _features(words: list[str], parts: list[str]) -> list[tuple]:
    lexicon = opinion_lexicon()
    signs, around = [0, *(lexicon.get(word, 0) for word in words), 0], ["", "", *parts, "", ""]
    return [
        (
            *lean,
            *(f"P{offset}{around[at + offset]}" for offset in range(5)),
            *(f"L{offset}{signs[at + offset]}" for offset in range(3)),
            f"<{around[at + 1]} {part}",
            f">{part} {around[at + 3]}",
            f"={part}{signs[at + 1]}",
        )
        for at, (lean, part) in enumerate(zip(crf_lean.features(words), parts, strict=True))
    ]


def _pairs(words: list[str], parts: list[str], spans: list[Span]) -> Iterator[tuple[Span, Span, list[str]]]:
    aspects, opinions = ([span for span in spans if (span[2] == ASPECT) == side] for side in (True, False))

    def gap(one: Span, other: Span) -> int:
        return max(one[0] - other[1], other[0] - one[1])

    for aspect in aspects:
        for opinion in opinions:
            start, stop, order = min(aspect[1], opinion[1]), max(aspect[0], opinion[0]), aspect < opinion
            ranks = (
                min(sum(gap(aspect, rival) < stop - start for rival in opinions), 2),
                min(sum(gap(rival, opinion) < stop - start for rival in aspects), 2),
            )
            crossed = [any(start <= span[0] < stop for span in side) for side in (aspects, opinions)]
            items = [
                f"d{order}{min(stop - start, 12)}",
                f"r{ranks}",
                f"x{order}{crossed}",
                f"{ranks}{crossed}",
            ]
            items += [f"w{word}" for word in sorted(set(words[start:stop]))] + [
                f"p{p}" for p in sorted(set(parts[start:stop]))
            ]
            yield aspect, opinion, items
