"""Where sentences end, decided on tokens, so that typed and pre-tokenised text split alike."""

import numpy as np

from opinionmill.system.compiled import compiled, inlined
from opinionmill.text.scanner import CAPITALISED, GLUED, NEW_LINE

LONGEST_SENTENCE = 100  # tokens; a longer one is split, at a comma where it has one
_WRAPPED_LINE = 60  # characters; a line this long that goes on in lower case was only wrapped

_WORD, _DOT, _STOP, _ELLIPSIS, _CLOSER, _JOINER, _ABBREVIATION, _DOMAIN, _NUMBER, _I, _NOT = range(11)
_ROLES = {
    word: role
    for role, words in {
        _DOT: ".",
        _STOP: "! !! ? ?? 。",
        _ELLIPSIS: "..",
        _CLOSER: ") )) ] \" '",
        _JOINER: ", : ;",
        _ABBREVIATION: "mr mrs ms dr st vs approx esp incl ave jr e g p u ww",
        _DOMAIN: "com net org edu gov io co info biz exe jpg pdf "
        "ca uk au nz ie eu de fr nl se dk fi pl ch ru za br",
        _NUMBER: " ".join(map(str, range(100))),
        _I: "i",
        _NOT: "n't",
    }.items()
    for word in words.split()
}


def word_roles(words: list[str]) -> np.ndarray:
    role = _ROLES.get
    return np.array([role(word, _WORD) for word in words], np.uint8)


@inlined
def _starts_sentence(roles: np.ndarray, cases: np.ndarray, gaps: np.ndarray, first: int, at: int) -> bool:
    role = roles[at]
    if _DOT <= role <= _ELLIPSIS or role == _JOINER or (role == _CLOSER and gaps[at] == GLUED):
        return False
    stop = at - 1
    if roles[stop] == _CLOSER and gaps[stop] == GLUED and stop > first:
        stop -= 1
    if stop == first:
        return False
    if roles[stop] == _ELLIPSIS:
        return cases[at] == CAPITALISED and role != _I
    if roles[stop] != _DOT:
        return roles[stop] == _STOP
    before = roles[stop - 1]
    if before == _ABBREVIATION or (before == _NUMBER and (role == _NUMBER or stop - 1 == first)):
        return False
    following = roles[at + 1] if at + 1 < len(roles) else _WORD
    address = role == _DOMAIN and following != _NOT  # "can't" begins with the token "ca"
    return not (gaps[at] == GLUED and (address or (role == _ABBREVIATION and following == _DOT)))


@compiled
def split_sentences(
    roles: np.ndarray, starts: np.ndarray, cases: np.ndarray, gaps: np.ndarray, first_tokens: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each sentence's first token and each text's first sentence, both closed by the total."""
    sentences, texts = np.empty(len(roles) + 1, np.int32), np.zeros(len(first_tokens), np.int32)
    count = 0
    for text in range(len(first_tokens) - 1):
        first = line = joint = first_tokens[text]
        if first < first_tokens[text + 1]:
            sentences[count] = first
            count += 1
        for at in range(first + 1, first_tokens[text + 1]):
            if roles[at - 1] == _JOINER:
                joint = at
            split = _DOT <= roles[at - 1] <= _CLOSER and _starts_sentence(roles, cases, gaps, first, at)
            if gaps[at] == NEW_LINE:
                wrapped = starts[at] - starts[line] >= _WRAPPED_LINE and cases[at] == 0
                split |= joint != at and not wrapped
                line = at
            if split or at - first == LONGEST_SENTENCE:
                first = joint if not split and joint - first > LONGEST_SENTENCE // 4 else at
                sentences[count] = first
                count += 1
        texts[text + 1] = count
    sentences[count] = len(roles)
    return sentences[: count + 1].copy(), texts
