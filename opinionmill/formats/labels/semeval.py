"""SemEval's XML: aspect terms with offsets and polarity, and no opinion words."""

from collections.abc import Iterable
from xml.parsers import expat

from opinionmill.errors import InputError
from opinionmill.formats.labels.checks import Findings, Located, checked_opinions


def read_semeval(pieces: Iterable[str], file: str, findings: Findings) -> list[Located]:
    """The 2014 form, with `aspectTerm`, or that of 2015 and 2016, with `Opinion`."""
    parser = expat.ParserCreate()
    records: list[Located] = []
    characters: list[str] = []

    def start(name: str, attributes: dict[str, str]) -> None:
        where = f"{file}, line {parser.CurrentLineNumber}"
        characters.clear()
        if name == "sentence":
            records.append(
                (where, {"id": attributes.get("id", str(len(records) + 1)), "text": "", "opinions": []})
            )
        elif name in ("aspectTerm", "Opinion") and records:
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
        if name == "text" and records:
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
    return records


def _aspect(attributes: dict[str, str]) -> dict | None:
    term = attributes.get("term", attributes.get("target", "NULL"))
    return (
        None
        if term == "NULL"
        else {"text": term, "start": attributes.get("from"), "end": attributes.get("to")}
    )
