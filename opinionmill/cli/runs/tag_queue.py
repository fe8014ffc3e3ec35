"""`tag --queue`: tagging as a run."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING

from opinionmill.cli.runs.following import see_through

if TYPE_CHECKING:
    from opinionmill.formats.reviews.sources import Reviews
    from opinionmill.model.model import Model


def tag_on_queue(
    reviews: Reviews,
    model: Model,
    output: Path | None,
    *,
    jobs: int | None,
    model_name: str | None,
    detach: bool,
    flower: bool,
) -> None:
    """With no `output`, records go to standard output, or for a detached run to a file named after it."""
    from opinionmill.formats.tables.streams import STANDARD_INPUT
    from opinionmill.runs.client import Client
    from opinionmill.runs.queued_tagging import submit_tagging

    with Client() as client:
        run = submit_tagging(client, reviews, model, model_name)
        output = output or (None if detach else STANDARD_INPUT)
        see_through(client, run, output, processes=jobs, detach=detach, flower=flower)
    gc.freeze()  # so that the exit does not look for cycles
