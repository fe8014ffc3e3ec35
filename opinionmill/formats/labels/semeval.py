"""SemEval's XML: aspect terms with offsets and polarity, and no opinion words."""

from collections.abc import Iterable
from xml.parsers import expat

from opinionmill.errors import InputError
from opinionmill.formats.labels.checks import Findings, Located, checked_opinions


def read_semeval(pieces: Iterable[str], file: str, findings: Findings) -> list[Located]:
    """The 2014 form, with `aspectTerm`, or that of 2015 and 2016, with `Opinion`.

    Left out are sentences that are `OutOfScope`, and those of a review that is labelled only as a whole.
    """
    parser = expat.ParserCreate()
    records: list[Located] = []
    characters: list[str] = []
    open_elements: list[str] = []
    unlabelled: set[int] = set()  # places in `records`
    review_start = 0

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal review_start
        where = f"{file}, line {parser.CurrentLineNumber}"
        characters.clear()
        in_sentence = "sentence" in open_elements[-3:]
        open_elements.append(name)
        if name == "Review":
            review_start = len(records)
        elif name == "Opinion" and not in_sentence:
            findings.remark(where, "A whole review's Opinion marks no words, and is not used")
            unlabelled.update(
                at for at in range(review_start, len(records)) if not records[at][1]["opinions"]
            )
            review_start = len(records)
        elif name == "sentence":
            if attributes.get("OutOfScope", "").upper() == "TRUE":
                unlabelled.add(len(records))
            records.append(
                (where, {"id": attributes.get("id", str(len(records) + 1)), "text": "", "opinions": []})
            )
        elif name in ("aspectTerm", "Opinion") and in_sentence:
            record, polarities = records[-1][1], [attributes.get("polarity")]
            if polarities == ["conflict"]:
                findings.remark(where, "The polarity conflict is read as both positive and negative")
                polarities = ["positive", "negative"]
            with findings.at(where):
                aspect = _aspect(attributes)
                opinions = [{"aspect": aspect, "polarity": polarity} for polarity in polarities]
                record["opinions"] += checked_opinions(record["text"], opinions)
        elif name == "aspectCategory":
            findings.remark(where, "A sentence's aspectCategory marks no words, and is not used")

    def end(name: str) -> None:
        open_elements.pop()
        if name == "text" and open_elements[-1:] == ["sentence"]:
            records[-1][1]["text"] = "".join(characters)

    def refuse_entity(*_: object) -> None:
        raise InputError(f"{file} declares XML entities, which SemEval's files never do. Not read.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.EntityDeclHandler = characters.append, refuse_entity
    try:
        parser.Parse("".join(pieces), True)
    except expat.ExpatError as error:
        raise InputError(
            f"{file}, line {error.lineno}: not valid XML ({expat.ErrorString(error.code)})."
        ) from error
    if records and len(unlabelled) == len(records):
        raise InputError(f"{file} labels no sentence. Of SemEval-2016, use the files of subtask 1.")
    return [record for at, record in enumerate(records) if at not in unlabelled]


def _aspect(attributes: dict[str, str]) -> dict | None:
    term = attributes.get("term", attributes.get("target", "NULL"))
    if term == "NULL":
        return None
    offsets = {"start": attributes.get("from"), "end": attributes.get("to")}
    return {"text": term, **offsets, "category": attributes.get("category")}
