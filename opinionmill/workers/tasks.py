"""The two things that a worker process does: train a model, and have a round's models tag a shard."""

from typing import Any
from uuid import UUID

import sqlalchemy as sa

from opinionmill.cluster.job_runner import Assignment, Outcome
from opinionmill.model.learner import TEACHER
from opinionmill.model.model import Model, load
from opinionmill.model.score import headline, score
from opinionmill.model.training import fit
from opinionmill.neural.frontends.teacher import Teacher
from opinionmill.storage import contents
from opinionmill.workers.ballots import cast, storable

_EXAMPLES = 400  # sentences of the pool, among which the closing summary finds its changes
_voters: dict[tuple[UUID | str, ...], list[Model]] = {}  # the last that tagged in this process


def train(assignment: Assignment) -> Outcome:
    spec, run_id, read = assignment.job.spec, assignment.run.id, assignment.database.read
    _voters.clear()
    seed = read(contents.get_passages, run_id, spec["seed"])
    if spec["seed_share"] is not None:
        seed = [seed[place] for place in spec["seed_share"]]
    discoveries = read(
        contents.get_discoveries, run_id, spec["until_round"], spec["dealt_to"], spec["shards"]
    )
    if seed or discoveries:
        model = fit(
            seed,
            discoveries,
            dev=read(contents.get_passages, run_id, "dev") if spec["calibrate"] else (),
            learner=spec["learners"][0],
            random_seed=spec["random_seed"],
            progress=assignment.progress,
        )
    else:
        model = _shipped(spec["learners"][0])
    summary = f"learned from {len(seed):,} + {len(discoveries):,} texts"
    result: dict[str, Any] = {"model": spec["model"]}
    if spec["test"]:
        gold = read(contents.get_passages, run_id, spec["test"])
        result["tagged"] = model.tag([passage["text"] for passage in gold])
        scores = score(gold, result["tagged"])
        result["f1"] = scores[headline(scores)].f1
        summary += f", F1 {100 * result['f1']:.1f}"
    if spec["examples"]:
        result["examples"] = model.tag(read(contents.get_shard, run_id, 0).texts[:_EXAMPLES])
    data = model.to_bytes() if spec["keep"] else b""

    def save(connection: sa.Connection) -> None:
        contents.put_model(connection, run_id, spec["model"], data)

    return Outcome(summary, result, save)


def tag(assignment: Assignment) -> Outcome:
    spec, run, read = assignment.job.spec, assignment.run, assignment.database.read
    if (key := (run.token, *spec["models"])) not in _voters:
        _voters.clear()
        _voters[key] = [
            Model.from_bytes(read(contents.get_model, run.id, name), f"The stored model {name}")
            for name in spec["models"]
        ] or list(map(_shipped, spec["learners"]))
    shard = read(contents.get_shard, run.id, spec["shard"])
    # The paper tags stored sentences again, and its master finds them by hash.
    known = set() if spec["strict"] else assignment.known_hashes(spec["shard"])
    sentences = {place: text for place, text in enumerate(shard.texts) if shard.hashes[place] not in known}
    rules = spec["quorum"], spec["strict"], spec["probabilities"]
    ballots = storable(cast(_voters[key], sentences, *rules, progress=assignment.progress))
    return Outcome(
        f"tagged {len(sentences):,} sentences",
        save=lambda connection: contents.put_ballots(connection, run.id, run.round, spec["shard"], ballots),
    )


def _shipped(learner: str) -> Model:
    return load(Teacher.shipped if learner == TEACHER else None)


TASKS = {"train": train, "tag": tag}
