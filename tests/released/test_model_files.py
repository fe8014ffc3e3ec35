import json

import pytest

import opinionmill
from opinionmill.model.model import Model
from tests.tiny_encoder import save_tiny_encoder

NOISE = 0.02  # of F1: about two of the dev set's opinions, which another decoder may read otherwise
DESCRIBE = (
    "import json, opinionmill; m = opinionmill.load('m.mill'); print(json.dumps([m.name, m.provenance]))"
)


def without_opinion_words(source, target):
    records = [json.loads(line) for line in source.read_text("utf-8").splitlines()]
    for record in records:
        record["opinions"] = [each | {"opinion": None} for each in record["opinions"] if each["aspect"]]
    target.write_text("".join(f"{json.dumps(record)}\n" for record in records))
    return target


@pytest.mark.parametrize(
    "name",
    [
        *("starter", "compact", "encoder", "teacher", "transformer"),
        *("lhmm", "lhmm:pos", "lhmm:words", "baseline"),
        *("compact without opinion words", "lhmm without opinion words"),
    ],
)
def test_a_released_model_opens_whole_and_loses_no_accuracy(release, sample, tmp_path, name):
    learner, seed, dev = name.split()[0], sample / "seed.jsonl", sample / "dev.jsonl"
    if learner == "teacher" and release.is_first:
        pytest.skip("the release has no teacher")
    if "without" in name:
        seed, dev = (without_opinion_words(each, tmp_path / each.name) for each in (seed, dev))
    if learner == "transformer":
        save_tiny_encoder(tmp_path / "tiny")
        learner = f"transformer:{tmp_path / 'tiny'}"
        few = b"".join(seed.read_bytes().splitlines(keepends=True)[:10])
        seed, dev = tmp_path / "repeated.jsonl", tmp_path / "few.jsonl"  # all that it can learn is by heart
        seed.write_bytes(few * 40)
        dev.write_bytes(few)
    if learner == "starter":
        release.script("import opinionmill; opinionmill.load().save('m.mill')")
    else:
        release.run("train", "--seed", seed, "--learner", learner, "-o", "m.mill")
    before = json.loads(release.run("evaluate", dev, "--model", "m.mill", "--json"))

    model = opinionmill.load(release.folder / "m.mill")
    after = opinionmill.evaluate(dev, model)
    assert [model.name, model.provenance] == json.loads(release.script(DESCRIBE))
    assert before["aspect_polarity"]["f1"] > (0.1 if name == "baseline" else 0.4)
    measures = before.keys() & {"points", "triplets", "aspects", "opinions", "aspect_polarity", "entities"}
    scores = {measure: (before[measure]["f1"], after[measure].f1) for measure in measures}
    assert all(new >= old - NOISE for old, new in scores.values()), scores

    texts = (sample / "reviews.txt").read_text("utf-8").splitlines()[:50]
    assert Model.from_bytes(model.to_bytes()).tag(texts) == model.tag(texts)
