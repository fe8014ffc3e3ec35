import subprocess
import sys

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

import opinionmill
from opinionmill.model.model import Model
from opinionmill.model.score import score
from opinionmill.model.training import fit
from opinionmill.neural.encoders.checkpoints import ROBERTA
from opinionmill.neural.encoders.roberta import Roberta, adapter_names, adapter_shapes
from opinionmill.neural.layers import Weights, random_weights
from opinionmill.text.tokens import tokenise

TEXTS = ["They stole my money.", "I ordered it on Monday.", "The staff were lovely, but please fix the lift."]


@pytest.fixture(scope="module")
def teacher():
    return opinionmill.load("teacher")


def test_the_teacher_tags_from_the_command_line_without_pytorch():
    program = "import sys; sys.modules['torch'] = None\nfrom opinionmill.cli import main; main()"
    command = [sys.executable, "-c", program, "tag", "-", "--model", "teacher"]
    result = subprocess.run(command, input=TEXTS[0], capture_output=True, text=True, check=True)
    assert '"polarity":"negative","kind":"event"' in result.stdout


def test_a_result_never_depends_on_its_neighbours(teacher, dev):
    together = teacher.learner.soft_labels(tokenise([*TEXTS, *(record["text"] for record in dev[:20])]))
    assert together[:3] == [teacher.learner.soft_labels(tokenise([text]))[0] for text in TEXTS]
    found = [
        [(each["polarity"], each["kind"]) for each in record["opinions"]] for record in teacher.tag(TEXTS)
    ]
    assert found == [[("negative", "event")], [], [("positive", "verdict"), ("negative", "request")]]


def test_a_result_never_depends_on_the_number_of_threads(teacher):
    readings = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            encoder = Roberta(ROBERTA, teacher.learner.adapters)
            readings.append(encoder.encode([encoder.tokenizer.encode(TEXTS[0]).ids])[0])
    np.testing.assert_array_equal(*readings)


def test_the_teacher_learns_a_seeds_spans_and_categories(teacher, seed, dev):
    adapted = Model.from_bytes(fit(seed[:120], learner="teacher").to_bytes())
    texts = [record["text"] for record in dev[:50]]
    before, after = (score(dev[:50], model.tag(texts)) for model in (teacher, adapted))
    assert after["triplets"].f1 > before["triplets"].f1 + 0.1
    assert after["entities"].f1 > 0.7


def test_the_int8_encoder_and_its_gradients_match_pytorch():
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    [folder] = {ROBERTA.file(name).parent for name in ROBERTA.files}
    theirs, ours = transformers.AutoModel.from_pretrained(folder).eval(), Roberta(ROBERTA, {})
    rng = np.random.default_rng(0)
    adapters = Weights(random_weights(adapter_shapes(ROBERTA.width, [10, 11], 4), rng))
    for name, array in adapters.items():
        array *= name.endswith("down")
    sequences = [ours.tokenizer.encode(text).ids for text in TEXTS]
    found, backward = ours.encode(sequences, adapters)
    wanted = torch.cat([theirs(torch.tensor([pieces])).last_hidden_state[0] for pieces in sequences])
    exact = wanted.detach().numpy()
    assert np.square(found - exact).mean() < 0.01 * exact.var(axis=0).mean()

    gradient = rng.standard_normal(found.shape, np.float32)
    backward(gradient)
    wanted.backward(torch.from_numpy(gradient))
    attention = theirs.encoder.layer[10].attention.self
    for part, module in enumerate((attention.query, attention.key, attention.value)):
        down, up = adapter_names(10, "projection")
        expected = (module.weight.grad.numpy() @ adapters[down]).T
        got = np.hsplit(adapters.gradients[up], 3)[part]
        assert np.linalg.norm(got - expected) < 0.3 * np.linalg.norm(expected)
