"""What doccano and Label Studio export, as marked spans and the links between them."""

import ast
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from opinionmill.formats.labels.checks import Place
from opinionmill.formats.tables.cells import as_text
from opinionmill.formats.tables.column_names import is_text_name
from opinionmill.formats.tables.json_rows import parse_json

_DOCCANO_SPANS = ("entities", "label", "labels", "annotations")
_ABOUT_THE_ANNOTATION = ("annotator", "created_at", "updated_at", "lead_time")
_SPANS_CELL = re.compile(r"""\s*\[\s*\{\s*["'](start|end|text|labels)["']""")
_IN_A_WORD = re.compile(r"(?<=\w)(?=\w)")


@dataclass(slots=True)
class Region:
    place: Place
    labels: list[str]
    words: str | None = None  # as the tool saw them, if it says


@dataclass(slots=True)
class Annotation:
    """`links` are the ids of two regions and the link's labels. `labels` are those of the whole text."""

    text: str
    regions: dict[str, Region] = field(default_factory=dict)
    links: list[tuple[str, str, list[str]]] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)


def is_tool_export(value: Any) -> bool:
    if not isinstance(value, dict) or "opinions" in value:
        return False
    return "annotation_id" in value or any(
        isinstance(value.get(key), list) for key in (*_DOCCANO_SPANS, "completions")
    )


def is_label_studio_row(row: dict[str, Any]) -> bool:
    return row.keys() >= {"annotation_id", "annotator"}


def as_summary(row: dict[str, Any]) -> dict[str, Any]:
    """A row of Label Studio's CSV or TSV as in its JSON-MIN. Spans are JSON, or in old versions Python."""
    summary = {name: cell for name, cell in row.items() if name not in _ABOUT_THE_ANNOTATION}
    for name, cell in summary.items():
        if isinstance(cell, str) and _SPANS_CELL.match(cell):
            with suppress(ValueError):
                summary[name] = parse_json(cell)
                continue
            try:
                summary[name] = ast.literal_eval(cell.strip())
            except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError) as error:
                raise ValueError(f"the spans in the column {name!r} are cut short or damaged") from error
    return summary


def annotation_of(value: Any) -> Annotation | None:
    """None for a task that was skipped or not yet labelled. Raises ValueError."""
    try:
        if isinstance(value.get("data"), dict):
            found = _label_studio_task(value)
        elif "annotation_id" in value and not as_text(value["annotation_id"]):
            found = None
        elif "annotation_id" in value or any(map(_is_label_studio_spans, value.values())):
            found = _label_studio_summary(value)
        else:
            found = _doccano_example(value)
    except (KeyError, TypeError, AttributeError, IndexError, OverflowError) as error:
        raise ValueError(
            f"not as doccano or Label Studio export it ({type(error).__name__}: {error})"
        ) from error
    if found:
        _fit_offsets(found)
    return found


def _doccano_example(value: dict[str, Any]) -> Annotation:
    """Spans are `[start, end, label]`, or objects in a project with relations."""
    found = Annotation(
        _text({"text": value.get("text", value.get("data"))}), labels=_names(value.get("cats"))
    )
    for number, span in enumerate(next((value[key] for key in _DOCCANO_SPANS if key in value), [])):
        if isinstance(span, str):
            raise ValueError("whole texts are labelled; export a sequence labelling project")
        if isinstance(span, list):
            span = dict(zip(("start_offset", "end_offset", "label"), span, strict=False))
        place = int(span["start_offset"]), int(span["end_offset"])
        found.regions[as_text(span.get("id", number))] = Region(place, _names(span["label"]))
    for link in value.get("relations", []):
        found.links.append((as_text(link["from_id"]), as_text(link["to_id"]), _names(link.get("type"))))
    return found


def _label_studio_task(task: dict[str, Any]) -> Annotation | None:
    """The annotation that is marked as the ground truth, or else the last. Predictions are not labels."""
    done = [
        one for one in task.get("annotations", task.get("completions", [])) if not one.get("was_cancelled")
    ]
    if not done:
        return None
    found = Annotation(_text(task["data"]))
    for number, result in enumerate(
        max(reversed(done), key=lambda one: bool(one.get("ground_truth")))["result"]
    ):
        if result.get("type") == "relation":
            found.links.append(
                (as_text(result["from_id"]), as_text(result["to_id"]), _names(result.get("labels")))
            )
        else:
            _add_result(found, as_text(result.get("id", number)), result["value"])
    return found


def _label_studio_summary(task: dict[str, Any]) -> Annotation:
    """JSON-MIN, which has a key for each control, and no links."""
    found = Annotation(_text(task))
    for spans in filter(_is_label_studio_spans, task.values()):
        for span in spans:
            _add_result(found, f"{span['start']}:{span['end']}", span)
    return found


def _add_result(found: Annotation, id: str, value: dict[str, Any]) -> None:
    """Results with one id are one region: its labels, and any choices made for it."""
    labels = _names(value.get("labels")) + _names(value.get("choices"))
    if "start" in value:
        words = value["text"] if isinstance(value.get("text"), str) else None
        found.regions.setdefault(id, Region((int(value["start"]), int(value["end"])), [], words))
    (found.regions[id].labels if id in found.regions else found.labels).extend(labels)


def _is_label_studio_spans(cell: Any) -> bool:
    return (
        isinstance(cell, list)
        and bool(cell)
        and all(isinstance(one, dict) and "start" in one for one in cell)
    )


def _text(data: dict[str, Any]) -> str:
    texts = {name: cell for name, cell in data.items() if isinstance(cell, str)}
    if not texts:
        raise ValueError("the text is missing")
    return texts[max(texts, key=lambda name: (name == "text", is_text_name(name), len(texts[name])))]


def _names(labels: Any) -> list[str]:
    return [
        as_text(label) for label in (labels if isinstance(labels, list) else [labels]) if label is not None
    ]


def _fit_offsets(found: Annotation) -> None:
    """Both tools count in a browser, where some versions take an emoji for two characters and CRLF for one.

    The way of counting is used under which the most spans are whole words.
    """
    text, regions = found.text, found.regions.values()
    by_utf16 = [at for at, letter in enumerate(text) for _ in range(1 + (letter > "\uffff"))]
    ways = [list(range(len(text))), by_utf16]
    ways += [
        [at for at in way if not (at and text[at - 1 : at + 1] == "\r\n")] for way in ways if "\r\n" in text
    ]

    def moved(place: Place, way: list[int]) -> Place | None:
        return (way[place[0]], way[place[1] - 1] + 1) if 0 <= place[0] < place[1] <= len(way) else None

    def fits(region: Region, way: list[int]) -> int:
        if (place := moved(region.place, way)) is None:
            return 0
        words = text[slice(*place)]
        if region.words is not None:
            return 3 * (words.split() == region.words.replace("\\n", "\n").split())
        return 1 + (words == words.strip()) + (not any(_IN_A_WORD.match(text, at) for at in place))

    best = max(ways, key=lambda way: sum(fits(region, way) for region in regions))
    for region in regions:
        if (place := moved(region.place, best)) is None or not fits(region, best):
            start, end = region.place
            raise ValueError(f"the span {start}:{end} {region.words or ''!r} is not there in the text")
        words = text[slice(*place)]
        if not words.strip():
            raise ValueError(f"the span {place[0]}:{place[1]} holds no words")
        region.place = place[0] + len(words) - len(words.lstrip()), place[0] + len(words.rstrip())
