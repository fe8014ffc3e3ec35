"""Bringing the header of an older model file up to today's format."""

from typing import Any

from opinionmill.text.language import ENGLISH

# Format 1 left a network's sizes to the code, which had these.
_ARCHITECTURES_1 = {
    "compact": {"vector_width": 192, "subword_bits": 15, "word_width": 128, "memory": 64, "width": 96},
    "encoder": {"word_width": 192, "memory": 128, "width": 192},
    "transformer": {},
}


def upgraded(header: dict[str, Any]) -> dict[str, Any]:
    if header["format"] < 2 and header["learner"] in _ARCHITECTURES_1:
        header = _with_architecture(header)
    return header | {"languages": [ENGLISH]} if header["format"] < 3 else header


def _with_architecture(header: dict[str, Any]) -> dict[str, Any]:
    from opinionmill.neural.heads.calibration import AFTER_FINE_TUNING

    settings = header["settings"]
    architecture: dict[str, Any] = {**_ARCHITECTURES_1[header["learner"]], "pair_width": 64}
    if "encoder" in settings:
        architecture["encoder"] = settings["encoder"]
    scheme = {**settings["scheme"], "kind": False, "whole_negations": False}
    # Its calibration was of a triplet's exact spans, which confidence no longer speaks of.
    return {
        **header,
        "settings": {"architecture": architecture, "scheme": scheme, "calibration": AFTER_FINE_TUNING},
    }
