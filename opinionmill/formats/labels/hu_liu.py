"""Hu & Liu's lines: `battery[-2], size[+1][u]##sentence`. They name features, and no opinion words.

The published files hold slips of the pen, so what cannot be read is a remark and not a fault.
"""

import re
from collections.abc import Callable

from opinionmill.formats.labels.checks import Place, occurrences, opinion_at
from opinionmill.text.record import Record

LINE = re.compile(r"\[t\]|##(?!#)|[^#\n]{1,80}\[[+-]\d\][^#\n]{0,300}##(?!#)")

_SIGN = re.compile(r"[\[{]([+-])\d?|([+-])\d\]")
_ONE_LABEL = re.compile(r"[^,\[{]+(?:[\[{(][^,\[{\]})]{0,4}[\]})]*)*")
_LABELS_ALONE = re.compile(r"(?:[^#\[]{1,60}(?:\[[-+\w]{1,2}\])++,?+)+\s*(?:#|\s)")


def parse_hu_liu(line: str, remark: Callable[[str], None]) -> Record | None:
    """None for a title or a comment: neither was labelled."""
    if line.lstrip("*").startswith("[t]") or (line.startswith("*") and "##" not in line):
        return None
    labels, mark, text = line.partition("##")
    if not mark:
        end = match.end() if (match := _LABELS_ALONE.match(line)) else 0
        labels, text = line[:end].rstrip("#"), line[end:]
    if "##" in text and _SIGN.search(text):
        remark("Labels in the middle of a line are read as text")
    text = text.strip().lstrip("#").strip()
    opinions = []
    for label in filter(str.strip, _ONE_LABEL.findall(labels.lstrip("["))):
        if (sign := _SIGN.search(label)) is None:
            remark("A feature with neither + nor - is not used")
            continue
        implicit = "[u]" in label or "[p]" in label
        place = _find(re.split(r"[\[{]", label[: sign.start()])[0].strip(), text)
        if place is None and not implicit:
            remark("A feature that is not in its sentence counts as not named")
        opinions.append(opinion_at(text, place, None, "positive" if "+" in sign[0] else "negative"))
    return {"text": text, "opinions": opinions} if text else None


def _find(feature: str, text: str) -> Place | None:
    """The feature's first mention, which may differ from it in number."""
    spellings = (feature, f"{feature}s", f"{feature}es", f"{feature[:-1]}ies", feature.removesuffix("s"))
    return next((place for spelling in spellings for place in occurrences(spelling, text)), None)
