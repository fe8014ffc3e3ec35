"""Tagging a whole file: a record for every row, and an account of them."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from opinionmill.formats.output.writing import json_lines
from opinionmill.formats.reviews.accounting import Account, Fate, blank_rows, row_fates
from opinionmill.formats.reviews.sources import Batch, Reviews
from opinionmill.model.model import Model
from opinionmill.model.parallel import map_with_model
from opinionmill.model.records import batch_records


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
        fates = account.count(row_fates(blank, account.repeated(batch, reviews), foreign))
        account.no_opinion += int(np.count_nonzero(silent & (fates == Fate.USED)))
        yield lines


def _tag_batch(
    model: Model, batch: Batch, model_name: str | None
) -> tuple[bytes, np.ndarray, np.ndarray, np.ndarray]:
    """The records, and for each row whether it is blank, not English, and without an opinion."""
    records = batch_records(partial(model.find, model_name=model_name), batch)
    foreign = np.array(["skipped" in record for record in records])
    silent = np.array(
        [not (one["opinions"] or ("title" in one and one["title"]["opinions"])) for one in records]
    )
    return json_lines(records), blank_rows(batch), foreign, silent
