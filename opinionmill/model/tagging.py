"""Tagging a whole file: a record for every row, and an account of them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from opinionmill.formats.output.writing import json_lines
from opinionmill.formats.reviews.accounting import Account, Fate, blank_rows, row_fates
from opinionmill.formats.reviews.sources import Batch, Reviews
from opinionmill.model.model import SKIPPED, Model
from opinionmill.model.parallel import map_with_model


def tagged_lines(
    reviews: Reviews,
    model: Model,
    account: Account,
    *,
    jobs: int | None = None,
    model_name: str | None = None,
) -> Iterator[bytes]:
    """Records in input order, as `formats.writing.write_lines` takes them."""
    account.no_opinion = 0
    work = partial(_tag_batch, model_name=model_name)
    for batch, (lines, blank, foreign, silent) in map_with_model(work, model, reviews.batches(), jobs):
        fates = account.count(row_fates(blank, account.repeated(batch), foreign))
        account.no_opinion += int(np.count_nonzero(silent & (fates == Fate.USED)))
        yield lines


def _tag_batch(
    model: Model, batch: Batch, model_name: str | None
) -> tuple[bytes, np.ndarray, np.ndarray, np.ndarray]:
    """The records, and for each row whether it is blank, not English, and without an opinion."""
    texts, size = batch.column("text"), len(batch.rows)
    titles = batch.column("title") if "title" in batch.columns else []
    found, foreign = model.find(texts + titles, model_name)
    opinions, title_opinions = found[:size], found[size:] or [[]] * size
    if titles:
        foreign = np.where([bool(text.strip()) for text in texts], foreign[:size], foreign[size:])
    records = batch.records(opinions, title_opinions)
    for place in np.flatnonzero(foreign).tolist():
        records[place]["skipped"] = SKIPPED
        title_opinions[place].clear()
    silent = np.array([not (some or more) for some, more in zip(opinions, title_opinions, strict=True)])
    return json_lines(records), blank_rows(batch), foreign, silent
