"""The task of `tag --queue`, and the form in which it is given its rows."""

from uuid import UUID

import numpy as np
import orjson
import sqlalchemy as sa

from opinionmill.cluster.job_runner import Assignment, Outcome
from opinionmill.formats.output.writing import json_lines
from opinionmill.formats.reviews.accounting import Account, blank_rows
from opinionmill.formats.reviews.sources import Batch
from opinionmill.model.model import Model
from opinionmill.model.tagging import tag_records
from opinionmill.neural.encoders.encodings import rereading
from opinionmill.storage import batches, contents

STORED_MODEL = "tagger"

_models: dict[UUID, Model] = {}  # that of the run for which this process last tagged


def untagged_lines(batch: Batch, repeated: np.ndarray) -> bytes:
    """A line that says which rows are blank and which are duplicates, and then each row's record."""
    flags = orjson.dumps([blank_rows(batch).tolist(), repeated.tolist()], option=orjson.OPT_APPEND_NEWLINE)
    return flags + json_lines(batch.records())


def tag_untagged_lines(model: Model, lines: bytes, model_name: str | None, account: Account) -> bytes:
    flags, *records = map(orjson.loads, lines.splitlines())
    with rereading(False):
        tagged = tag_records(model, records, model_name)
    tagged.count_in(account, *np.array(flags))
    return tagged.lines


def tag_file(assignment: Assignment) -> Outcome:
    spec, run, read = assignment.job.spec, assignment.run, assignment.database.read
    if run.token not in _models:
        _models.clear()
        data = read(contents.get_model, run.id, STORED_MODEL)
        _models[run.token] = Model.from_bytes(data, f"The stored model of run {run.id}")
    numbers, account, outputs = range(*spec["batches"]), Account(), {}
    for done, number in enumerate(numbers):
        assignment.progress(done, len(numbers))
        lines = read(batches.get, run.id, batches.UNTAGGED, number)
        tagged = tag_untagged_lines(_models[run.token], lines, spec["model_name"], account)
        outputs[number] = batches.compress(tagged)

    def save(connection: sa.Connection) -> None:
        for number, output in outputs.items():
            batches.put(connection, run.id, batches.TAGGED, number, output)

    return Outcome(f"tagged {account.read:,} rows", account.counts(), save)
