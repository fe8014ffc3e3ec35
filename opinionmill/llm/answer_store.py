"""Checked answers on disk, so that no text is paid for twice. It holds hashes and offsets, and no text."""

import hashlib
import os
from contextlib import suppress
from typing import Any

import orjson

from opinionmill.errors import StoreError
from opinionmill.formats.labels.checks import checked_opinions
from opinionmill.llm.prompt import conversation
from opinionmill.storage.settings import private_folder
from opinionmill.text.record import Opinion, Span


class AnswerStore:
    """One model's answers under today's prompt, a line each. None stands for an unusable answer."""

    def __init__(self, address: str, model: str) -> None:
        name = _digest(orjson.dumps([address, model, conversation("")]))
        self._path = private_folder("llm") / f"{name}.jsonl"
        self._answers = {}
        with suppress(FileNotFoundError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError):  # a line that a killed process left unfinished
                    key, answer = orjson.loads(line)
                    self._answers[key] = answer

    def __contains__(self, text: str) -> bool:
        return _digest(text.encode()) in self._answers

    def __getitem__(self, text: str) -> list[Opinion] | None:
        answer = self._answers[_digest(text.encode())]
        try:
            return None if answer is None else checked_opinions(text, answer)
        except ValueError as error:
            raise StoreError(f"{self._path} is damaged: {error}. Delete it to ask again.") from error

    def add(self, text: str, opinions: list[Opinion] | None) -> None:
        key = _digest(text.encode())
        answer = opinions and [
            {**each, "aspect": _offsets(each["aspect"]), "opinion": _offsets(each["opinion"])}
            for each in opinions
        ]
        try:
            with self._path.open("ab", buffering=0) as stream:  # one write, so that threads do not interleave
                stream.write(b"\n" + orjson.dumps([key, answer]))
                os.fsync(stream.fileno())
        except OSError as error:
            raise StoreError(f"Could not store an answer in {self._path}: {error.strerror}.") from error
        self._answers[key] = answer


def _offsets(span: Span | None) -> Any:
    return {"start": span["start"], "end": span["end"]} if span else None


def _digest(content: bytes) -> str:
    return hashlib.blake2b(content, digest_size=16).hexdigest()
