import json
import os
import subprocess
import sys

import numpy as np
import pytest

import opinionmill
from opinionmill.errors import ModelFileError
from opinionmill.formats import container
from opinionmill.model.model import Model
from opinionmill.model.score import score
from opinionmill.model.training import fit
from opinionmill.neural.encoders.checkpoints import MINILM
from opinionmill.neural.layers import random_weights
from opinionmill.neural.network import Network
from opinionmill.text.tokens import tokenise


def texts(records):
    return [record["text"] for record in records]


def verdicts(model, text):
    [record] = model.tag([text])
    return {
        (opinion["aspect"] and opinion["aspect"]["text"], opinion["polarity"])
        for opinion in record["opinions"]
    }


def opinions(model, records):
    return [opinion for record in model.tag(texts(records)) for opinion in record["opinions"]]


@pytest.fixture(scope="module")
def starter():
    return opinionmill.load()


@pytest.fixture(scope="module", params=["compact", "encoder"])
def trained(request, seed):
    return fit(seed, learner=request.param)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The room was lovely but the bed was awful.", {("room", "positive"), ("bed", "negative")}),
        ("The bread and the cheese were great.", {("bread", "positive"), ("cheese", "positive")}),
        ("Love it!", {(None, "positive")}),
        (
            "The snorgle is terrrible and the handel is excelent.",
            {("snorgle", "negative"), ("handel", "positive")},
        ),
        ("I ordered it on Monday.", set()),
        ("", set()),
    ],
)
def test_the_starter_reads_plain_sentences(starter, text, expected):
    assert verdicts(starter, text) == expected


@pytest.mark.parametrize(
    ("text", "polarity", "kind"),
    [
        ("I never received my voucher.", "negative", "event"),
        ("They charged me twice.", "negative", "event"),
        ("They stole my deposit.", "negative", "event"),
        ("Please add a dark mode.", "negative", "request"),
        ("I will never buy from shoemart.ca again.", "negative", "intent"),
        ("We will definitely be back.", "positive", "intent"),
        ("Your shop sucks!", "negative", "verdict"),
    ],
)
def test_the_starter_hears_each_kind_of_point(starter, text, polarity, kind):
    [record] = starter.tag([text])
    assert [(each["polarity"], each["kind"]) for each in record["opinions"]] == [(polarity, kind)]


def test_a_long_review_is_tagged_to_its_end(starter):
    text = "The screen is great. " * 5000 + "The hinge is terrible."
    [record] = starter.tag([text])
    assert len(record["opinions"]) == 5001
    assert record["opinions"][-1]["aspect"]["start"] == text.index("hinge")


def test_a_learner_takes_the_whole_tag_set_from_its_seed(trained, dev):
    found = opinions(trained, dev)
    assert {o["aspect"]["category"] for o in found if o["aspect"]} == {"component", "feature", "function"}
    assert {o["opinion"]["orientation"] for o in found} == {"positive", "negative"}
    assert {o["opinion"]["explicit"] for o in found} == {True, False}


def test_training_raises_accuracy_far_above_an_idle_optimiser(trained, seed, dev, monkeypatch):
    monkeypatch.setattr(Network, "learn", lambda *arguments: iter(()))
    idle = fit(seed, learner=trained.name)
    before, after = (score(dev, model.tag(texts(dev))) for model in (idle, trained))
    assert before["triplets"].f1 < 0.82 < after["triplets"].f1
    assert before["entities"].f1 < 0.7 < after["entities"].f1


def test_a_saved_model_tags_exactly_as_it_did(trained, dev, tmp_path):
    trained.save(tmp_path / "m.mill")
    assert opinionmill.load(tmp_path / "m.mill").tag(texts(dev)) == trained.tag(texts(dev))
    assert (tmp_path / "m.mill").stat().st_size <= 20e6


def test_one_random_seed_gives_one_model(seed):
    first, again, other = (fit(seed[:20], random_seed=number).fingerprint() for number in (1, 1, 2))
    assert first == again != other


def test_a_seed_with_no_opinion_words_teaches_aspects_and_polarity(seed, dev):
    def bare(record):
        return {**record, "opinions": [{**o, "opinion": None} for o in record["opinions"] if o["aspect"]]}

    model = fit([bare(record) for record in seed[:120]])
    assert all(opinion["aspect"] and opinion["opinion"] is None for opinion in opinions(model, dev))
    assert score([bare(record) for record in dev], model.tag(texts(dev)))["aspect_polarity"].f1 > 0.8


def test_confidence_calibrated_on_dev_matches_precision_there(seed, dev):
    model = fit(seed[:80], dev=dev)
    mean = np.mean([opinion["confidence"] for opinion in opinions(model, dev)])
    scores = score(dev, model.tag(texts(dev)))
    sides = [scores["complaints"], scores["praise"]]
    assert mean == pytest.approx(sum(s.correct for s in sides) / sum(s.predicted for s in sides), abs=0.04)


def praise_of(*aspects):
    def record(aspect):
        text = f"The {aspect} is great."
        spans = [
            {"text": word, "start": text.index(word), "end": text.index(word) + len(word)}
            for word in (aspect, "great")
        ]
        return {"text": text, "opinions": [{"aspect": spans[0], "opinion": spans[1], "polarity": "positive"}]}

    return [record(aspect) for aspect in aspects]


@pytest.mark.parametrize("copies", [1, 20])
def test_a_seed_of_praise_alone_leaves_complaints_heard(copies):
    model = fit(praise_of("battery", "screen", "strap", "price", "lens") * copies)
    assert verdicts(model, "The battery is terrible.") == {("battery", "negative")}
    [[event], [request]] = (
        record["opinions"] for record in model.tag(["I never got my parcel.", "Please add a timer."])
    )
    assert (event["polarity"], event["kind"], request["kind"]) == ("negative", "event", "request")


def test_a_seed_of_praised_aspects_with_no_opinion_words_leaves_complaints_heard():
    seed = [
        {**each, "opinions": [{**each["opinions"][0], "opinion": None}]}
        for each in praise_of("battery", "lens")
    ]
    assert verdicts(fit(seed), "The battery is terrible.") == {("battery", "negative")}


def test_a_student_learns_probabilities_in_place_of_labels(starter):
    text = "The snorgle is blivious."
    [good, bad] = starter.learner.soft_labels(
        tokenise(["The screen is excellent.", "The screen is terrible."])
    )
    for probabilities, polarity in ((good, "positive"), (bad, "negative")):
        discovery = {
            **praise_of("snorgle")[0],
            "text": text,
            "probabilities": json.loads(json.dumps(probabilities)),
        }
        assert verdicts(fit([], [discovery] * 400), text) == {("snorgle", polarity)}


def test_a_file_records_its_architecture_so_other_sizes_load(starter):
    sizes = starter.learner.architecture | {
        "word_width": 32,
        "memory": 16,
        "width": 48,
        "subword_bits": 8,
        "pair_width": 16,
    }
    scheme, learner = starter.learner.scheme, type(starter.learner)
    small = learner(sizes, random_weights(learner.shapes(sizes, scheme), np.random.default_rng(0)), scheme)
    small.know(starter.learner.vocabulary, starter.learner.vectors)
    loaded = Model.from_bytes(Model("compact", small, {}).to_bytes())
    assert loaded.learner.architecture == sizes
    assert len(loaded.tag(["The screen is great."])) == 1


@pytest.mark.parametrize(
    "name", ["leftward.matrix", "gates.matrix", "subword.table", "pair.table", "vectors", "vocabulary"]
)
def test_an_array_of_the_wrong_size_is_refused(starter, name):
    header, arrays = container.unpack(starter.to_bytes(), "starter")
    with pytest.raises(ModelFileError, match="damaged"):
        Model.from_bytes(container.pack(header, {**arrays, name: arrays[name][:-1]}))


def train_in_a_new_process(learner, tmp_path, prelude="", **environment):
    seed = os.path.join(opinionmill.__path__[0], "sample", "dev.jsonl")  # noqa: PTH118
    program = f"{prelude}\nfrom opinionmill.cli import main; main()"
    command = [
        sys.executable,
        "-c",
        program,
        "train",
        "--seed",
        seed,
        "--learner",
        learner,
        "-o",
        tmp_path / "m.mill",
    ]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize("learner", ["encoder", "teacher"])
def test_offline_a_learner_that_downloads_names_the_way_out(learner, tmp_path):
    result = train_in_a_new_process(learner, tmp_path, HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path))
    assert result.returncode == 1
    assert "--learner compact" in result.stderr and "Traceback" not in result.stderr


def test_an_encoder_with_another_checksum_is_refused(tmp_path):
    (tmp_path / "tokenizer.json").write_text("{}")
    result = train_in_a_new_process("encoder", tmp_path, OPINIONMILL_ENCODER=str(tmp_path))
    assert "checksum differs" in result.stderr and "Traceback" not in result.stderr


def test_onnx_runtime_leaves_no_telemetry_files(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("XDG", "ORT", "CI"))
    }
    environment |= {"HOME": str(home), "OPINIONMILL_ENCODER": str(MINILM.file("tokenizer.json").parent)}
    MINILM.file("onnx/model_quantized.onnx")
    program = "from opinionmill.neural.encoders.minilm import minilm; minilm().encode([101, 102])"
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)
    assert not [path for path in home.rglob("*") if "onnx" in str(path.relative_to(home)).lower()]


def test_without_its_extra_the_transformer_prints_the_install_command(tmp_path):
    result = train_in_a_new_process("transformer", tmp_path, "import sys; sys.modules['torch'] = None")
    assert result.returncode == 1
    assert 'pip install ".[transformer]"' in result.stderr and "Traceback" not in result.stderr
