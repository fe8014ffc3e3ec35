"""Tagging a whole file in batches: a record for every row, and an account of them.

`tag` and `tag --queue` tag the same batches with the same function, so they write the same bytes.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from opinionmill.formats.output.opinion_json import written_opinions
from opinionmill.formats.output.writing import json_lines
from opinionmill.formats.reviews.accounting import Account, Fate, blank_rows
from opinionmill.formats.reviews.sources import Batch, Reviews
from opinionmill.model.learner import family
from opinionmill.model.model import Model
from opinionmill.model.parallel import map_with_model
from opinionmill.model.records import add_opinions
from opinionmill.text.record import Record
from opinionmill.text.tagged import Tagged

# Characters in a batch, for the learners that would take minutes over a reader's batch.
SMALL_BATCHES = {"encoder": 50_000, "teacher": 8_000, "transformer": 8_000}


class TaggedBatch(NamedTuple):
    lines: bytes  # the records, as JSON Lines
    languages: list[str]
    skipped: np.ndarray
    no_opinion: np.ndarray

    def count_in(self, account: Account, blank: np.ndarray, repeated: np.ndarray) -> None:
        used = account.count(blank, repeated, self.languages, self.skipped) == Fate.USED
        account.no_opinion = (account.no_opinion or 0) + int(np.count_nonzero(self.no_opinion & used))


def tagged_lines(
    reviews: Reviews,
    model: Model,
    account: Account,
    *,
    jobs: int | None = None,
    model_name: str | None = None,
) -> Iterator[bytes]:
    """Records in input order, as `write_lines` takes them."""
    account.no_opinion = 0
    work = partial(_tag_batch, model_name=model_name)
    for batch, (tagged, blank) in map_with_model(work, model, batches_for(model, reviews), jobs):
        tagged.count_in(account, blank, account.repeated(batch, reviews))
        yield tagged.lines


def batches_for(model: Model, reviews: Reviews) -> Iterator[Batch]:
    """The reader's batches, split for a slow model so that processes can share a small file."""
    for batch in reviews.batches():
        if family(model.name) not in SMALL_BATCHES:
            yield batch
            continue
        for share in shares_for(model, batch.column("text")):
            rows, cells = batch.rows[share], batch.cells[share]
            yield replace(batch, rows=rows, cells=cells, first_ordinal=batch.first_ordinal + share.start)


def shares_for(model: Model, texts: list[str]) -> list[slice]:
    """The texts in runs of the size that suits the model."""
    if (most := SMALL_BATCHES.get(family(model.name))) is None:
        return [slice(0, len(texts))]
    parts = np.cumsum([len(text) + 1 for text in texts]) // most
    starts = np.flatnonzero(np.diff(parts, prepend=-1)).tolist()
    return [slice(*bounds) for bounds in pairwise([*starts, len(parts)])]


def tag_records(model: Model, records: list[Record], model_name: str | None) -> TaggedBatch:
    """`records` are those of `Batch.records`. Afterwards they are fit only to be written."""
    form = Tagged.opinions if any("parts" in record for record in records) else written_opinions
    add_opinions(partial(model.find, model_name=model_name, form=form), records)
    languages = [record.get("language", "") for record in records]
    skipped = ["skipped" in record for record in records]
    no_opinion = [not (one["opinions"] or ("title" in one and one["title"]["opinions"])) for one in records]
    return TaggedBatch(json_lines(records), languages, np.array(skipped), np.array(no_opinion))


def _tag_batch(model: Model, batch: Batch, model_name: str | None) -> tuple[TaggedBatch, np.ndarray]:
    return tag_records(model, batch.records(), model_name), blank_rows(batch)
