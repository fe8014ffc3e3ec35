import pytest

from opinionmill.model.model import Model
from opinionmill.model.score import score
from opinionmill.model.training import fit
from tests.tiny_encoder import save_tiny_encoder

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")


def test_an_encoder_in_a_folder_is_fine_tuned_and_saved_whole(seed, tmp_path):
    torch.set_num_threads(1)  # as in a worker process
    folder = tmp_path / "tiny"
    save_tiny_encoder(folder)
    few = seed[:10] * 40
    model = fit(few, learner=f"transformer:{folder}")
    folder.rename(tmp_path / "gone")

    texts = [record["text"] for record in seed[:10]]
    tagged = Model.from_bytes(model.to_bytes()).tag(texts)
    assert tagged == model.tag(texts)
    assert score(seed[:10], tagged)["triplets"].f1 > 0.7
