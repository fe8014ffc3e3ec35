from uuid import uuid4

import pytest

from opinionmill.runs.status import Status
from opinionmill.storage import jobs, runs
from opinionmill.storage.live import Heartbeat


def shard(number, batches, state, seconds=None):
    return jobs.Job("tag_file", "", "shared", {"batches": batches}, number, 1, state, None, 0, 0, seconds)


def test_progress_and_time_left_count_batches_and_not_shards():
    run = runs.Run(1, uuid4(), "", {}, runs.RUNNING, 1, "tag", 0, {}, None, 0.0, None, runs.TAG)
    shards = [shard(1, [0, 5], jobs.DONE, 50.0), shard(2, [5, 9], jobs.HELD), shard(3, [9, 10], jobs.HELD)]
    processes = [Heartbeat("", "", [], [], *each) for each in ((2, 0.25), (3, 0.0), (None, 0.0), (99, 0.5))]
    status = Status(run, [], shards, None, processes)
    assert status.progress == 0.6
    assert status.seconds_left == pytest.approx(20)
    assert Status(run, [], shards, None).seconds_left is None
