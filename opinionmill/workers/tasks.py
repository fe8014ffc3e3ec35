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
from opinionmill.text.record import Passage
from opinionmill.workers.ballots import cast, storable

_EXAMPLES = 400  # sentences of the pool, among which the closing summary finds its changes
# For each fold, the models of the round that this process last tagged for.
_voters: dict[tuple[UUID, int], list[list[Model]]] = {}


def train(assignment: Assignment) -> Outcome:
    spec, run_id, read = assignment.job.spec, assignment.run.id, assignment.database.read
    _voters.clear()
    seed, discoveries = _training_texts(assignment)
    if seed or discoveries:
        model = fit(
            seed,
            discoveries,
            dev=read(contents.get_passages, run_id, "dev") if spec["calibrate"] else (),
            learner=spec["learners"][0],
            random_seed=spec["random_seed"],
            progress=assignment.progress,
            languages=spec["languages"],
        )
    else:
        model = _shipped(spec["learners"][0], spec["languages"])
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
    if (run.token, run.round) not in _voters:
        _voters.clear()
        _voters[run.token, run.round] = _load_voters(assignment)
    shard = read(contents.get_shard, run.id, spec["shard"])
    # The paper tags stored sentences again, and its master finds them by hash.
    known = set() if spec["strict"] else assignment.known_hashes(spec["shard"])
    sentences = {place: text for place, text in enumerate(shard.texts) if shard.hashes[place] not in known}
    ballots = [
        storable(
            cast(
                models, sentences, spec["quorum"], spec["strict"], spec["probabilities"], assignment.progress
            )
        )
        for models in _voters[run.token, run.round]
    ]
    return Outcome(
        f"tagged {len(sentences):,} sentences",
        save=lambda connection: contents.put_ballots(connection, run.id, run.round, spec["shard"], ballots),
    )


def _training_texts(assignment: Assignment) -> tuple[list[Passage], list[Passage]]:
    """The job's seed and discoveries."""
    spec, run_id, read = assignment.job.spec, assignment.run.id, assignment.database.read
    seed = read(contents.get_passages, run_id, contents.of_fold(spec["fold"], "seed"))
    if spec["seed_share"] is not None:
        seed = [seed[place] for place in spec["seed_share"]]
    if spec["fold"] and spec["until_round"]:
        return seed, read(contents.get_passages, run_id, contents.of_fold(spec["fold"], "discoveries"))
    return seed, read(contents.get_discoveries, run_id, spec["until_round"], spec["dealt_to"])


def _load_voters(assignment: Assignment) -> list[list[Model]]:
    spec, run_id, read = assignment.job.spec, assignment.run.id, assignment.database.read
    if spec["models"] is None:
        return [[_shipped(learner, spec["languages"]) for learner in spec["learners"]]]
    return [
        [
            Model.from_bytes(read(contents.get_model, run_id, name), f"The stored model {name}")
            for name in names
        ]
        for names in spec["models"]
    ]


def _shipped(learner: str, languages: list[str]) -> Model:
    return load(Teacher.shipped_for(languages) if learner == TEACHER else None)


TASKS = {"train": train, "tag": tag}
