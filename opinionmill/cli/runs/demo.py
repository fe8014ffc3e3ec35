"""The demo command."""

import shlex
from itertools import count
from pathlib import Path
from typing import Any

import click

from opinionmill.cli.options import force_option
from opinionmill.cli.runs.arguments import FILE
from opinionmill.cli.runs.bootstrap import flower_option, start_run
from opinionmill.cli.runs.results import say

_SAMPLE = Path(__file__).parents[2] / "sample"
_MODEL = Path("demo.mill")
_CAMERA_SENTENCES = (
    "The flip screen is gorgeous, but the autofocus is sluggish.",
    "Battery life is not good.",
    "I bought it in May for a trip to Spain.",
)


@click.command()
@click.option("-o", "--output", type=FILE, help=f"The model.  [default: {_MODEL}]")
@force_option
@click.option("--paper", is_flag=True, help="Jin & Ho's method on labelled camera reviews, with no teacher.")
@flower_option
def demo(**options: Any) -> None:
    """A whole run on a bundled export of invented reviews, with no labels, and its report."""
    model = _paper_demo(options) if options["paper"] else _default_demo(options)
    say(["", f"Tag more reviews: opinionmill tag FILE --model {shlex.quote(str(model))}"])
    say(["Learn from your own: opinionmill bootstrap --reviews FILE"])


def _default_demo(options: dict[str, Any]) -> Path:
    from opinionmill.report.report import make_report

    export = _SAMPLE / "export.csv"
    say(["The sample is a model-written export of a garden shop's reviews."], err=True)
    model = start_run([export], {}, default=_MODEL, **options)
    report = make_report(export, model=model, jobs=1)
    pages = (model.with_name(f"{model.stem}{f'-{number}' * (number > 1)}.html") for number in count(1))
    report.save(page := next(each for each in pages if not each.exists()))
    say(["", *map(str, report.findings), f"Wrote {page}: open it in a browser."])
    return model


def _paper_demo(options: dict[str, Any]) -> Path:
    from opinionmill.model.model import load

    seed, dev = [_SAMPLE / "seed.jsonl"], [_SAMPLE / "dev.jsonl"]
    model = start_run([_SAMPLE / "reviews.txt"], {}, seed=seed, dev=dev, default=_MODEL, **options)
    say(["The sample is model-written and simple: real reviews score lower.", ""])
    for record in load(model).tag(_CAMERA_SENTENCES):
        say([record["text"], *([*map(_whole_tag_set, record["opinions"])] or ["  no opinion"])])
    return model


def _whole_tag_set(opinion: Any) -> str:
    aspect, words = opinion["aspect"], opinion["opinion"]
    entity = f"{aspect['text']} ({aspect['category']})" if aspect else "(not named)"
    manner = "explicit" if words["explicit"] else "implicit"
    return f"  {opinion['polarity']}: {entity} ← {words['text']} ({words['orientation']}, {manner})"
