"""The API takes what a notebook holds, and never reads names or bytes as reviews."""

import io

import pandas as pd
import polars as pl
import pytest

import opinionmill
from opinionmill.errors import InputError
from opinionmill.formats.reviews.sources import read_reviews

TEXTS = ["The lens is sharp, but the strap is flimsy.", "I came here in May."]
COLUMNS = {"stars": [5, 1], "review": TEXTS}
CSV = pd.DataFrame(COLUMNS).to_csv(index=False)
HELD = {
    "pandas": lambda: pd.DataFrame(COLUMNS, index=["a", "b"]),
    "pandas column": lambda: pd.Series(TEXTS),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "polars column": lambda: pl.Series(TEXTS),
    "lazy": lambda: pl.LazyFrame(COLUMNS),
    "array": lambda: pd.Series(TEXTS).to_numpy(),
    "open text": lambda: io.StringIO(CSV),
    "open bytes": lambda: io.BytesIO(CSV.encode()),
    "rows": lambda: pd.DataFrame(COLUMNS).itertuples(),
    "dictionary of columns": lambda: {name: pd.Series(cells) for name, cells in COLUMNS.items()},
    **{
        f"to_dict({form})": lambda form=form: pd.DataFrame(COLUMNS).to_dict(form)
        for form in ("list", "dict", "records", "index", "split")
    },
}


@pytest.fixture(scope="module")
def model():
    return opinionmill.load()


def texts(source):
    return [review.text for review in read_reviews(source)]


@pytest.mark.parametrize("name", HELD)
def test_a_table_in_any_form_gives_its_reviews(model, name):
    assert texts(HELD[name]()) == [record["text"] for record in model.tag(HELD[name]())] == TEXTS


def test_paths_in_any_form_are_opened(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in zip(("a 1.txt", "b.txt"), TEXTS, strict=True):
        (tmp_path / name).write_text(text)
    for source in ("*.txt", tmp_path / "*.txt", iter(["a 1.txt", "b.txt"]), pd.Series(["a*.txt", "b.txt"])):
        assert texts(source) == TEXTS
    assert sorted(texts(tmp_path.glob("*.txt"))) == sorted(TEXTS)
    assert sorted(record["text"] for record in model.tag(tmp_path.glob("*.txt"))) == sorted(TEXTS)
    for source, cause in (
        (["b.txt", "c.tx"], "read c.tx"),
        (["x.csv", "y.csv"], "read x.csv"),
        ("*.csv", "No file"),
    ):
        with pytest.raises(InputError, match=cause):
            texts(source)


def test_tag_never_opens_a_string_nor_tags_a_files_name(model):
    for source in ("reviews.csv", ["data/*.json"]):
        with pytest.raises(InputError, match="give Path"):
            model.tag(source)
    assert len(model.tag(["notes.txt", "It will not open my.csv"])) == 2


@pytest.mark.parametrize(
    "source", [None, 5, b"good", [b"good"], [["good", 5]], [pd.DataFrame(COLUMNS)]], ids=repr
)
def test_what_is_no_review_is_refused_by_its_type(model, source):
    for use in (model.tag, texts):
        with pytest.raises(InputError, match=r"Bytes|NoneType|int|bytes|list|DataFrame"):
            use(source)


def test_opinions_come_back_as_a_table_with_the_frames_index(model):
    frame = pd.DataFrame({"review": [TEXTS[0], None, TEXTS[1]]}, index=pd.Index([7, 7, 3], name="order"))
    for source in (frame, frame["review"]):
        table = model.tag_table(source)
        assert (list(table.index), table.index.name) == ([7, 7, 7, 3], "order")
        assert list(table["aspect"].fillna("")) == ["lens", "strap", "", ""]
    for source in (pl.DataFrame(COLUMNS), pl.LazyFrame(COLUMNS), pl.Series(TEXTS)):
        assert model.tag_table(source).select("row", "aspect").rows() == [
            (0, "lens"),
            (0, "strap"),
            (1, None),
        ]
    assert [row["polarity"] for row in model.tag_table(TEXTS)] == ["positive", "negative", None]
    assert model.tag_table(frame[:0]).empty


def test_suggest_and_train_take_frames(model):
    assert {passage["text"] for passage in opinionmill.suggest(pd.DataFrame(COLUMNS), model)} == set(TEXTS)
    sheet = model.tag_table(pd.Series(TEXTS))
    assert opinionmill.train(sheet, learner="lhmm").provenance["seed_texts"] == 2
    with pytest.raises(InputError, match="holds no labels"):
        opinionmill.train(pl.DataFrame(COLUMNS))
