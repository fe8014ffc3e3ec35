import copy
import re

import numba
import numpy as np
import pytest

from opinionmill import Model
from opinionmill.errors import InputError
from opinionmill.hmm import learner, viterbi
from opinionmill.hmm.learner import LexicalizedHmm
from opinionmill.hmm.pairing import estimate_links
from opinionmill.hmm.tags import SPAN, to_hybrid
from opinionmill.model.score import evaluate
from opinionmill.model.training import fit
from opinionmill.text.tagged import ABSENT, NEGATIVE, NEUTRAL, POSITIVE, blank_triplets
from opinionmill.text.tokens import tokenise


@pytest.fixture(scope="module")
def model(sample):
    return fit(sample[0], learner="lhmm")


@pytest.mark.parametrize("name", ["lhmm", "lhmm:pos", "lhmm:words"])
def test_each_variant_learns_the_papers_29_tags_and_survives_its_file(sample, name):
    seed, dev = sample
    model = fit(seed, learner=name)
    assert model.learner.arrays["transitions"].shape == (29, 29)
    assert evaluate(dev, model)["triplets"].f1 > 0.55
    texts = [record["text"] for record in dev]
    assert Model.from_bytes(model.to_bytes()).tag(texts) == model.tag(texts)
    assert fit(seed, learner=name).fingerprint() == model.fingerprint()


def test_an_unknown_variant_is_refused(sample):
    with pytest.raises(InputError, match="lhmm:words"):
        fit(sample[0], learner="lhmm:big")


def test_words_that_the_seed_lacks_are_found(sample, model, said):
    assert not any(re.search("intervalometer|marvelous|atrocious", record["text"]) for record in sample[0])
    assert said(model, "The intervalometer mode is marvelous.") == ["intervalometer mode/marvelous/+"]
    assert said(model, "The lens is atrocious.") == ["lens/atrocious/-"]


def test_a_text_is_tagged_alike_alone_and_among_others(sample, model):
    texts = ["", *(record["text"] for record in sample[1]), "great lens " * 500, "?"]
    assert model.tag(texts) == [model.tag([text])[0] for text in texts]


def test_confidence_is_higher_where_the_model_is_right(sample, model):
    right, wrong = [], []
    for truth, guess in zip(sample[1], model.tag([record["text"] for record in sample[1]]), strict=True):
        for each in guess["opinions"]:
            confidence = each.pop("confidence")
            (right if each in truth["opinions"] else wrong).append(confidence)
    assert 0 < min(right + wrong) <= max(right + wrong) <= 1
    assert np.mean(right) > np.mean(wrong) + 0.05


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("the [auto mode] and the [program modes] are not that {+good}", ["auto mode -", "program modes -"]),
        ("not a {+good} [lens]", ["lens -"]),
        ("the [lens] is never {-bad}", ["lens +"]),
        ("the [lens] is not {=average}", ["lens ="]),
        ("the [lens] is {+not good}", ["lens -"]),
        ("the [lens] is not only {+good}", ["lens +"]),
        ("the [lens] is not one two three four {+good}", ["lens -"]),
        ("the [lens] is not one two three four five {+good}", ["lens +"]),
        ("the [lens] is not new but {+good}", ["lens +"]),
        ("no [lens] is {+good}", ["lens +"]),
        ("everything is {+great} , except the [battery]", ["battery -"]),
        ("all is {+great} apart from the [battery]", ["battery -"]),
        ("the [lens] is {+sharp} but the [zoom] is {-slow}", ["lens +", "zoom -"]),
        ("a {+sharp} [lens] , a {-slow} [zoom]", ["lens +", "zoom -"]),
        ("the [lens] came today", []),
    ],
)
def test_algorithm_1_decides_each_entitys_polarity(model, marked, expected):
    tokens = tokenise([re.sub(r"[][}]|\{.", "", marked)])
    spans, plain = [], 0
    for found in re.finditer(r"\[(.+?)]|\{(.)(.+?)}|\S+", marked):
        length = len((found[1] or found[3] or found[0]).split())
        if found[1] or found[3]:
            spans.append((plain, plain + length, "+-=".index(found[2]) + 1 if found[2] else 0))
        plain += length
    basic_tags = [[ABSENT] * 3, *([ABSENT, each, ABSENT] for each in (POSITIVE, NEGATIVE, NEUTRAL))]
    unlearnt = estimate_links(np.empty(0, SPAN), np.empty(0, np.uint8), blank_triplets(0), np.empty(0))
    hmm = copy.copy(model.learner)
    hmm.settings = hmm.settings | {"null_aspects": False}
    hmm.arrays = {"basic_tags": np.array(basic_tags, np.int32), "links": unlearnt}
    tags = to_hybrid(np.array(spans, np.int32), plain)
    (opinions,) = hmm.interpret(tokens, tags, np.ones(plain, np.float32)).opinions()
    signs = {"positive": "+", "negative": "-", "neutral": "="}
    assert [f"{each['aspect']['text']} {signs[each['polarity']]}" for each in opinions] == expected


def test_a_seed_teaches_that_listed_opinions_share_an_entity(labelled, said):
    seed = [labelled("The lens is sharp and light.", "lens/sharp/+", "lens/light/+")] * 10
    assert said(fit(seed, learner="lhmm"), "The lens is light and sharp.") == ["lens/light/+", "lens/sharp/+"]


def test_orientation_is_inferred_from_polarity_but_not_reported(labelled, said):
    seed = [
        labelled("The lens is not zippy.", "lens/zippy/-"),
        labelled("The lens is bad.", "lens/bad/-"),
    ] * 10
    model = fit(seed, learner="lhmm:words")
    assert said(model, "The lens is zippy.") == ["lens/zippy/+"]
    assert set(model.tag(["The lens is zippy."])[0]["opinions"][0]["opinion"]) == {"text", "start", "end"}


def test_null_aspects_are_given_only_where_the_seed_has_them(labelled, said):
    seed = [labelled("Love the lens.", "lens/Love/+"), labelled("I have it.")] * 10
    assert said(fit(seed, learner="lhmm"), "Love it.") == []
    assert said(fit([*seed, labelled("Hate it.", "/Hate/-")], learner="lhmm"), "Love it.") == ["/Love/+"]


def test_a_seed_with_no_opinion_words_still_teaches_polarity(labelled, said):
    seed = [
        labelled("The soup is great.", "soup//+"),
        labelled("The wine is awful.", "wine//-"),
        labelled("We ordered the fish.", "fish//="),
    ]
    model = fit(seed * 10, learner="lhmm")
    assert said(model, "The soup is awful.") == ["soup//-"]
    assert said(model, "The wine is not awful.") == ["wine//+"]
    assert said(model, "We ordered the soup.") == ["soup//="]


@pytest.mark.parametrize("triplet", ["/Love/+", "lens//="])
def test_a_seed_with_only_one_kind_of_span_trains(labelled, said, triplet):
    model = fit([labelled("Love the lens.", triplet)] * 5, learner="lhmm")
    assert said(Model.from_bytes(model.to_bytes()), "Love the lens.") == [triplet]


def test_discoveries_teach_new_words(sample, model, labelled, said):
    text = "Sadly it conked out, that gizmo."
    taught = fit(sample[0], [labelled(text, "gizmo/conked out/-")] * 50, learner="lhmm")
    assert said(taught, text) == ["gizmo/conked out/-"] != said(model, text)


@pytest.mark.parametrize(
    ("ending", "name", "kept"),
    [
        ("on the P5100", None, True),
        ("on the P5100", "G3", False),
        ("on the DMC-LS70S", "Canon PowerShot G3", False),
        ("on the A570IS", "G3", False),
        ("on the G30", "G3", False),
        ("on the G3", "Canon PowerShot g3", True),
        ("on the LS70S", "DMC-LS70S", True),
        ("on the SD-500", "SD500", True),
        ("on the G3, as on the G2", "G3", True),
        ("for MP3, USB2 and ISO400 at F8", "G3", True),
    ],
)
def test_sentences_about_another_model_are_pruned(model, said, ending, name, kept):
    found = said(model, f"The zoom is slow. The lens is excellent {ending}.", model_name=name)
    assert "zoom/slow/-" in found
    assert ("lens/excellent/+" in found) == kept


def damage(generator, settings, arrays):
    odd = [-(2**31), -2, -1, 0, 1, 2, 28, 29, 30, 10_000, 2**31 - 1, 1e-44, 3e38, np.inf, np.nan]
    name = generator.choice(sorted(arrays))
    array = arrays[name] = arrays[name].copy()
    match generator.integers(8):
        case 0:
            arrays[name] = array[: generator.integers(len(array))]
        case 1:
            arrays[name] = generator.choice([np.ravel, np.transpose, np.int8, np.float64, np.zeros_like])(
                array
            )
        case 2:
            del arrays[name]
        case 3:
            values = [None, [], ["x"], [1], [0, 1, 2], [0, 1, 3], "pos", "words", "neutral", 7, True, {}]
            settings[generator.choice(sorted(settings))] = values[generator.integers(len(values))]
        case 4:
            array[:] = np.array(generator.choice(odd)).astype(array.dtype)
        case _:
            array.flat[generator.integers(array.size)] = np.array(generator.choice(odd)).astype(array.dtype)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_damaged_state_is_refused_or_stays_in_bounds(sample, model, monkeypatch):
    for module, names in {viterbi: "candidate_rows _forward _backward", learner: "decode to_basic"}.items():
        for name in names.split():  # compiled anew, to raise IndexError
            checked = numba.njit(getattr(module, name).py_func, boundscheck=True, error_model="numpy")
            monkeypatch.setattr(module, name, checked)
    generator, outcomes = np.random.default_rng(0), []
    tokens = tokenise([record["text"] for record in sample[1]] + ["the great lens " * 40])
    for _ in range(600):
        settings, arrays = (dict(part) for part in model.learner.state())
        damage(generator, settings, arrays)
        try:
            hmm = LexicalizedHmm.from_state((settings, arrays))
        except ValueError:
            outcomes.append("refused")
            continue
        tagged = hmm.predict(tokens)
        assert all(0 <= each["confidence"] <= 1 for some in tagged.opinions() for each in some)
        for role in ("aspect", "opinion"):
            spans = tagged.triplets[tagged.triplets[f"{role}_start"] != ABSENT]
            assert (tokens.sentence_starts[spans["sentence"]] <= spans[f"{role}_start"]).all()
            assert (spans[f"{role}_end"] <= tokens.sentence_starts[spans["sentence"] + 1]).all()
        outcomes.append("used")
    assert min(outcomes.count("refused"), outcomes.count("used")) > 100
