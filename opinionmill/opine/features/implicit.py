"""Implicit features: "expensive" is about price. Adjectives that share one form an opinion cluster."""

import re
from collections.abc import Collection, Iterable
from functools import cache, lru_cache

from opinionmill.opine.opinions.scales import scale_steps
from opinionmill.opine.syntax.word_classes import (
    DEGREES,
    EXTREMES,
    KEYWORDS,
    LUKEWARM,
    NEGATIONS,
    PLAIN_WORDS,
)
from opinionmill.text.lexical import wordnet

# Reviewers' own names for clusters that WordNet leaves unnamed or names oddly ("expensiveness").
# WordNet adds the neighbours of the words before each bar.
_ANCHORS = {
    "price": "expensive inexpensive | cheap overpriced pricy affordable priced",
    "value": "| worth worthwhile",
    "size": "large | big small little tiny compact bulky miniature",
    "weight": "| heavy light lightweight",
    "speed": "fast | quick slow sluggish laggy speedy prompt",
    "ease of use": "| easy simple intuitive difficult complicated confusing",
    "durability": "durable | sturdy flimsy fragile rugged solid",
    "reliability": "reliable unreliable | buggy glitchy",
    "appearance": "beautiful ugly | cute stylish sleek elegant attractive",
    "taste": "tasty tasteless | delicious bland yummy sweet",
    "noise": "noisy | loud quiet silent",
    "comfort": "comfortable uncomfortable |",
    "cleanliness": "dirty | clean spotless",
    "courtesy": "polite impolite | rude friendly unfriendly courteous",
    "freshness": "| fresh stale",
    "attentiveness": "| attentive inattentive",
}
_IGNORED_WORDS = PLAIN_WORDS | NEGATIONS | DEGREES.keys() - {"little"} | {"a"}
_VAGUE = {"quality", "degree", "morality", "difference", "freedom", "highness", "lowness", "mediocrity"}
_GENERAL_WORDS = {
    "great",
    "fine",
    "decent",
    "cool",
    "favorite",
    "lovely",
    "glad",
    "satisfied",
    "pleasant",
    "right",
}


@lru_cache(1 << 16)
def implicit_feature(phrase: str) -> str | None:
    """The property that an opinion's words are about. Plain praise or blame has none."""
    words = [word for word in re.findall("[a-z']+", phrase.lower()) if word not in _IGNORED_WORDS]
    if words[:1] == ["little"]:  # "a little slow"
        words = words[1:] or words
    adjectives = [_adjective(word) for word in words]
    if name := next(filter(None, map(_clusters().get, adjectives)), None):
        return name
    return _wordnet_name(adjectives[0]) if len(adjectives) == 1 else None


def opinion_clusters(words: Collection[str], texts: Iterable[str]) -> dict[str, str]:
    """Each word's implicit feature. One that WordNet cannot place joins another by "a, even b"."""
    names = {word: name for word in words if (name := implicit_feature(word))}
    for (weaker, stronger, marker), _ in scale_steps(texts, words).most_common():
        for known, other in ((weaker, stronger), (stronger, weaker)):
            if marker == "even" and known in names and not _is_general(other):
                names.setdefault(other, names[known])
    return names


def _adjective(word: str) -> str:
    """The plain adjective behind "quickly" or "heavier"."""
    if word in _clusters():
        return word
    if word.endswith("ly") and "a" not in wordnet.parts_of_speech(word):
        return next(iter(wordnet.related(word, "r", "pertainym")), word)
    stem = re.sub("e(r|st)$", "", word)
    forms = (stem, stem + "e", stem[:-1], stem[:-1] + "y") if stem != word else ()
    return next((form for form in forms if form in _clusters()), wordnet.lemma(word, "a"))


def _wordnet_name(adjective: str) -> str | None:
    """The attribute that an adjective measures, or else its own -ness or -ity form."""
    if _is_general(adjective) or adjective.endswith("ed") or wordnet.parts_of_speech(adjective)[:1] != ["a"]:
        return None
    attributes = wordnet.related(adjective, "a", "attribute")[:1]
    names = [
        name for name in attributes if name == "size" or adjective in wordnet.related(name, "n", "attribute")
    ]
    names += [form for form in wordnet.related(adjective, "a", "derived") if form.endswith(("ness", "ity"))]
    names += wordnet.related(adjective, "a", "pertainym")
    return next((name for name in names if name not in _VAGUE), None)


def _is_general(word: str) -> bool:
    return any(word in words for words in (KEYWORDS, EXTREMES, LUKEWARM, _GENERAL_WORDS))


@cache
def _clusters() -> dict[str, str]:
    named = {word: name for name, words in _ANCHORS.items() for word in words.replace("|", "").split()}
    for name, words in _ANCHORS.items():
        for anchor in words.partition("|")[0].split():
            for word in wordnet.related(anchor, "a", "similar") + wordnet.related(anchor, "a", "synonym"):
                if not _is_general(word) and anchor in _closest(word):
                    named.setdefault(word, name)
    return named


def _closest(word: str) -> list[str]:
    """The neighbours of an adjective's commonest senses, so that "hot" does not join "fast"."""
    return wordnet.related(word, "a", "similar")[:2] + wordnet.related(word, "a", "synonym")[:2]
