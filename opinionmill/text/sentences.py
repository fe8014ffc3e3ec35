"""Where sentences end, decided on tokens, so that typed and pre-tokenised text split alike."""

from itertools import repeat

import numpy as np

from opinionmill.system.compiled import compiled, inlined
from opinionmill.text.scanner import CAPITALISED, GLUED, LOWER_CASE, NEW_LINE

LONGEST_SENTENCE = 100  # tokens; a longer one is split, at a comma where it has one
_WRAPPED_LINE = 60  # characters; a line this long that goes on in lower case was only wrapped

# A word's roles are bits, and it may have several.
_DOT, _STOP, _ELLIPSIS, _CLOSER, _JOINER, _NUMBER, _LETTER, _DOMAIN, _I, _NOT = (1 << n for n in range(10))
_ABBREVIATION, _SHORT_FORM, _OPENS_PAIR, _MONSIEUR, _BEFORE_NAME = (1 << n for n in range(10, 15))
_BEFORE_ORDINAL, _AFTER_ORDINAL, _LOCAL_STOP, _LOCAL_SCRIPT, _INVERTED = (1 << n for n in range(15, 20))
_ABOUT, _UNIT = (1 << n for n in range(20, 22))
_ENDING = _DOT | _STOP | _ELLIPSIS
_WORDS = {
    _DOT: ".",
    _STOP: "! !! ? ?? 。 । ॥",
    _ELLIPSIS: "..",
    _CLOSER: ") )) ] \" '",
    _JOINER: ", : ;",
    _NUMBER: " ".join(map(str, range(100))),
    # With the longer halves of "t.ex.", "bl.a.", "f.eks." and "m.in.".
    _LETTER: " ".join("abcdefghijklmnopqrstuvwxyzабвгдежзиклмнопрстуфхчшэюяіαβγδεκλμνπστυχ")
    + " ex bl eks in",
    _DOMAIN: "com net org edu gov io co info biz exe jpg pdf "
    "ca uk au nz ie eu de fr nl se dk fi pl ch ru za br",
    _I: "i",
    _NOT: "n't",
    # Its dot never ends a sentence.
    _ABBREVIATION: "mr mrs ms dr st vs approx esp incl ave jr e g p u ww www mme mlle sra srta dra ej dott "
    "bzw ggf evtl inkl bspw zzgl vgl zb bijv bv np tzw tj tzn ul św wg např napr tzv resp "
    "т е к напр ул проф κ डॉ",
    # Its dot ends a sentence only before a capital.
    _SHORT_FORM: "usw ecc enz osv itp itd zł godz pkt tys atd apod kč hod ca cca nr "
    "г гг р руб грн тыс др пр мин шт см коп стр κλπ κτλ रु",
    _OPENS_PAIR: "z π",  # "z.B." and "π.χ." never end a sentence
    _MONSIEUR: "m sr",
    _BEFORE_NAME: "à de et par avec merci que pour chez el al del o",
    _BEFORE_ORDINAL: "der dem zum zur vom beim seit jeden",
    _AFTER_ORDINAL: "januar jänner februar märz mai juni juli oktober dezember januari mars maj mal stock "
    "etage versuch klasse og patře patro patra piętrze piętro poschodí etasje sal ledna února března dubna "
    "května června července srpna září října listopadu prosince",
    _ABOUT: "ok",  # Polish, where a number and a unit follow
    _UNIT: "min minut m km metrów godz godzin godziny h zł euro lat osób",
    _LOCAL_STOP: "; |",  # typed for the Greek question mark and for the danda
    _INVERTED: "¿ ¡",
}
_ROLES: dict[str, int] = {}
for _role, _words in _WORDS.items():
    _ROLES |= {word: _ROLES.get(word, 0) | _role for word in _words.split()}


def word_roles(words: list[str], not_plain: list[int]) -> np.ndarray:
    """`not_plain` holds the numbers of all words that are not ASCII, and may hold others."""
    roles = np.fromiter(map(_ROLES.get, words, repeat(0)), np.int32, len(words))
    local = [word for word in not_plain if "ά" <= words[word][-1] <= "ώ" or "ँ" <= words[word][-1] <= "ॣ"]
    roles[local] |= _LOCAL_SCRIPT
    return roles


@inlined
def _dot_ends(roles: np.ndarray, cases: np.ndarray, gaps: np.ndarray, first: int, dot: int, at: int) -> bool:
    """Whether token `at` starts a sentence after the one that began at `first` and has come to a dot."""
    role, before = roles[at], roles[dot - 1]
    earlier = roles[dot - 2] if dot - 2 >= first else 0
    following = roles[at + 1] if at + 1 < len(roles) and gaps[at + 1] != NEW_LINE else 0
    if before & _ABBREVIATION or (before & _ABOUT and following & _UNIT and cases[at] == LOWER_CASE):
        return False
    if before & _NUMBER and (
        role & (_NUMBER | _AFTER_ORDINAL) or earlier & _BEFORE_ORDINAL or dot - 1 == first
    ):
        return False
    if before & _MONSIEUR and cases[dot - 1] and cases[at] and (earlier & _BEFORE_NAME or dot - 1 == first):
        return False
    if before & _LETTER and role & _LETTER and following & _DOT:  # the first dot of "z.B."
        return False
    if before & _LETTER and earlier & _DOT and dot - 3 >= first and roles[dot - 3] & _LETTER:  # its second
        return cases[at] != LOWER_CASE and not roles[dot - 3] & _OPENS_PAIR
    if before & _SHORT_FORM:
        return cases[at] != LOWER_CASE
    address = role & _DOMAIN and not following & _NOT  # "can't" begins with the token "ca"
    return not (gaps[at] == GLUED and (address or (role & _ABBREVIATION and following & _DOT)))


@inlined
def _starts_sentence(roles: np.ndarray, cases: np.ndarray, gaps: np.ndarray, first: int, at: int) -> bool:
    role = roles[at]
    if role & (_ENDING | _JOINER) or (role & _CLOSER and gaps[at] == GLUED):
        return False
    stop = at - 1
    if roles[stop] & _CLOSER and gaps[stop] == GLUED and stop > first:
        stop -= 1
    if stop == first:
        return False
    if roles[stop] & _ELLIPSIS:
        return (cases[at] == CAPITALISED and not role & _I) or role & _INVERTED != 0
    if roles[stop] & _LOCAL_STOP:
        return roles[stop - 1] & _LOCAL_SCRIPT != 0
    if roles[stop] & _DOT:
        return _dot_ends(roles, cases, gaps, first, stop, at)
    return roles[stop] & _STOP != 0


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
            if roles[at - 1] & _JOINER:
                joint = at
            may_end = roles[at - 1] & (_ENDING | _CLOSER | _LOCAL_STOP) != 0
            split = may_end and _starts_sentence(roles, cases, gaps, first, at)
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
