"""Compact Language Detector 2, in ISO 639 codes."""

from functools import cache

ENGLISH, UNDETERMINED = "en", "und"
_ISO_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "un": UNDETERMINED}
_CLD2_CODES = {"jv": "jw"}
_OWN_NAMES = {UNDETERMINED: "an unknown language", "zh": "Chinese", "nn": "Nynorsk"}
# It confuses these with each other, even in a long text.
_CLOSE = ({"cs", "sk"}, {"da", "no", "nn"}, {"bs", "hr", "sr"}, {"id", "ms"}, {"es", "gl"}, {"gl", "pt"})


def detect(text: str, hint: str | None = None) -> tuple[str, bool]:
    """The likeliest language, and whether CLD2 calls that reliable. An unknown hint is ignored."""
    import pycld2

    hints = {"hintLanguage": _CLD2_CODES.get(hint, hint)} if hint and hint in _names() else {}
    reliable, _, ((_, code, _, _), *_) = pycld2.detect(text, isPlainText=True, bestEffort=True, **hints)
    return UNDETERMINED if code.startswith("xx") else _ISO_CODES.get(code, code), reliable


def language_name(code: str) -> str:
    """The English name of a language."""
    return _OWN_NAMES.get(code) or _names().get(code, code)


def are_close(one: str | None, other: str | None) -> bool:
    return one != other and any(one in group and other in group for group in _CLOSE)


@cache
def _names() -> dict[str, str]:
    import pycld2

    names = {_ISO_CODES.get(code, code): name.replace("_", " ").title() for name, code in pycld2.LANGUAGES}
    return {code: name for code, name in names.items() if code != UNDETERMINED}
