import json
import multiprocessing
import threading
from pathlib import Path

import pytest

import opinionmill
from opinionmill.model.model import Model
from opinionmill.model.parallel import map_with_model
from opinionmill.system.processes import map_in_processes
from tests.tiny_encoder import save_tiny_encoder

SAMPLE = Path(opinionmill.__file__).parent / "sample"


def test_a_transformer_tags_in_processes_after_pytorchs_threads_have_run(tmp_path):
    torch = pytest.importorskip("torch")
    save_tiny_encoder(tmp_path)
    seed = [json.loads(line) for line in (SAMPLE / "seed.jsonl").read_text("utf-8").splitlines()[:10]]
    model = opinionmill.train(seed * 30, learner=f"transformer:{tmp_path}")
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    torch.ones(1 << 20).sum()  # starts OpenMP's threads
    torch.set_num_threads(threads)

    batches = [[record["text"]] for record in seed]
    watchdog = threading.Timer(180, lambda: [child.kill() for child in multiprocessing.active_children()])
    watchdog.start()
    try:
        in_processes = list(map_in_processes(Model.tag, Model.from_bytes, model.to_bytes(), batches, 1))
    finally:
        watchdog.cancel()
    assert in_processes == list(map_with_model(Model.tag, model, batches, jobs=1))
    assert any(record["opinions"] for _, (record,) in in_processes)
