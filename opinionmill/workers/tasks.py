"""The two things that a worker process does: train a model, and have a round's models tag a shard."""

from uuid import UUID

from opinionmill.cluster.job_runner import Assignment, Outcome
from opinionmill.model.model import Model
from opinionmill.model.score import headline, score
from opinionmill.model.training import fit
from opinionmill.storage import contents
from opinionmill.workers.ballots import cast

_voters: dict[tuple[UUID, int], list[Model]] = {}  # those of the round that this process last tagged for


def train(assignment: Assignment) -> Outcome:
    spec, run_id, read = assignment.job.spec, assignment.run.id, assignment.database.read
    _voters.clear()
    seed, dev = (read(contents.get_passages, run_id, name) for name in ("seed", "dev"))
    if spec["seed_share"] is not None:
        seed = [seed[place] for place in spec["seed_share"]]
    if spec["dev"] == "learn":
        seed, dev = [*seed, *dev], []
    discoveries = read(contents.get_discoveries, run_id, spec["until_round"], spec["dealt_to"])
    model = fit(
        seed,
        discoveries,
        dev=dev if spec["dev"] == "steer" else (),
        learner=spec["learners"][0],
        random_seed=spec["random_seed"],
        progress=assignment.progress,
    )
    summary, result = f"learned from {len(seed):,} + {len(discoveries):,} texts", {}
    if dev:
        tagged = model.tag([passage["text"] for passage in dev])
        scores = score(dev, tagged)
        result = {"dev_f1": scores[headline(scores)].f1, "dev_tagged": tagged}
        summary += f", dev F1 {100 * scores[headline(scores)].f1:.1f}"
    data = model.to_bytes()
    return Outcome(
        summary, result, lambda connection: contents.put_model(connection, run_id, spec["model"], data)
    )


def tag(assignment: Assignment) -> Outcome:
    spec, run, read = assignment.job.spec, assignment.run, assignment.database.read
    if (run.token, run.round) not in _voters:
        _voters.clear()
        _voters[run.token, run.round] = [
            Model.from_bytes(read(contents.get_model, run.id, name), f"The stored model {name}")
            for name in spec["models"]
        ]
    shard = read(contents.get_shard, run.id, spec["shard"])
    # The paper tags stored sentences again, and its master finds them by hash.
    known = set() if spec["strict"] else assignment.known_hashes(spec["shard"])
    sentences = {place: text for place, text in enumerate(shard.texts) if shard.hashes[place] not in known}
    models = _voters[run.token, run.round]
    ballots = cast(models, sentences, spec["quorum"], spec["strict"], assignment.progress)
    return Outcome(
        f"tagged {len(sentences):,} sentences",
        save=lambda connection: contents.put_ballots(connection, run.id, run.round, spec["shard"], ballots),
    )


TASKS = {"train": train, "tag": tag}
