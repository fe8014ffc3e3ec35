"""The user's side of a run that tags a file. Rows go in, and records come out, a batch at a time."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace

from opinionmill.errors import OpinionmillError, RunError
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import Reviews
from opinionmill.master.tagging_run import TaggingPlan, tagging_plan
from opinionmill.model.model import Model
from opinionmill.model.tagging import batches_for
from opinionmill.runs.client import Client
from opinionmill.storage import batches, contents, runs
from opinionmill.storage.rows import decoding
from opinionmill.workers.tag_file import STORED_MODEL, untagged_lines


def submit_tagging(client: Client, reviews: Reviews, model: Model, model_name: str | None = None) -> runs.Run:
    """Store the model and the rows, and start the run. If reading fails, nothing is kept."""
    write, plan, seen = client.database.write, TaggingPlan(model.name, model_name), Account()
    client.check_broker()
    run_id = write(runs.create, client.new_token(), asdict(plan), runs.TAG, runs.READING)
    try:
        write(contents.put_model, run_id, STORED_MODEL, model.to_bytes())
        for batch in batches_for(model, reviews):
            lines = untagged_lines(batch, seen.repeated(batch, reviews))
            write(batches.put, run_id, batches.UNTAGGED, plan.batches, batches.compress(lines))
            plan = replace(plan, rows=plan.rows + len(batch.rows), batches=plan.batches + 1)
        write(runs.start, run_id, asdict(plan))
    except BaseException:
        with suppress(OpinionmillError):
            client.delete(run_id)
        raise
    return client.submitted(run_id)


def stored_lines(client: Client, run: runs.Run) -> Iterator[bytes]:
    """A finished run's records, as `write_lines` takes them."""
    if run.state != runs.DONE:
        raise RunError(f"Run {run.id} has no records yet: its state is {run.state}.")
    numbers = range(tagging_plan(run).batches)
    return (client.database.read(batches.get, run.id, batches.TAGGED, number) for number in numbers)


def stored_account(run: runs.Run) -> Account:
    """What became of a finished run's rows."""
    with decoding("a run's account"):
        return Account.from_counts(dict(run.outcome.get("account", {})))
