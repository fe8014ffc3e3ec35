"""Counting the workers' ballots: each sentence is agreed by hash, settled, or disputed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from opinionmill.master import recipe
from opinionmill.master.plan import Plan
from opinionmill.master.recipe import Candidate
from opinionmill.master.settlement import Settlement, pooled, reference_reading, settle
from opinionmill.master.soft_votes import averaged, with_rating
from opinionmill.storage.contents import Shard
from opinionmill.text.record import Passage, Record
from opinionmill.workers.ballots import Ballot, Vote

_MOST_DISPUTED = 20_000


@dataclass(slots=True)
class Tally:
    """One round's count, fed every shard in order. `agreed` includes sentences that are stored already.

    The pool's first `plan.held_out_sentences` are counted, and go to `reference` in place of `candidates`.
    """

    plan: Plan
    agreed: int = 0
    settled: int = 0
    disputed: int = 0
    candidates: list[Candidate] = field(default_factory=list)
    disagreements: list[Record] = field(default_factory=list)  # the sentences that had no quorum
    reference: list[Passage] = field(default_factory=list)
    _counted: int = 0

    def add(self, number: int, shard: Shard, ballots: Iterable[Ballot], known: set[int]) -> None:
        plan, weights = self.plan, recipe.worker_weights(self.plan)
        for place, votes in ballots:
            text, leaning = shard.texts[place], shard.leanings[place]
            settlement = self._count(text, votes, weights[: len(votes)], leaning)
            if self._counted + place < plan.held_out_sentences:
                teacher = votes[recipe.teacher_place(plan)].opinions
                self.reference.append({"text": text, "opinions": reference_reading(teacher, leaning)})
            elif settlement and shard.hashes[place] not in known:
                record: dict[str, Any] = {"text": text, "opinions": settlement.opinions}
                if labels := [vote.probabilities for vote in votes if vote.probabilities]:
                    mean = averaged(labels, weights[: len(votes)])
                    record["probabilities"] = with_rating(mean, text, settlement.rated, leaning)
                if not settlement.disputed or recipe.stores_every_sentence(plan):
                    content = orjson.dumps(record).decode()
                    self.candidates.append(
                        Candidate(number, shard.hashes[place], bool(settlement.opinions), content)
                    )
        self._counted += len(shard.texts)

    def _count(
        self, text: str, votes: Sequence[Vote], weights: Sequence[float], leaning: int
    ) -> Settlement | None:
        """The sentence's opinions. None where the paper's method finds no quorum."""
        parties: dict[str, list[int]] = {}
        for worker, vote in enumerate(votes):
            parties.setdefault(vote.digest, []).append(worker)
        party = max(parties.values(), key=len)
        if len(party) >= recipe.quorum(self.plan):
            self.agreed += 1
            readings = [votes[worker].opinions for worker in party]
            return Settlement(pooled(readings, [weights[worker] for worker in party]), False, [])
        if len(self.disagreements) < _MOST_DISPUTED:
            self.disagreements.append({"text": text, "opinions": [], "fields": {"leaning": leaning}})
        settlement = None if self.plan.paper else settle([vote.opinions for vote in votes], weights, leaning)
        if settlement is None or settlement.disputed:
            self.disputed += 1
        else:
            self.settled += 1
        return settlement
