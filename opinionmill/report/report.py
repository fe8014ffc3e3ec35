"""From reviews to a report."""

import datetime
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from opinionmill.errors import InputError
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import Source, read_reviews
from opinionmill.formats.tables.dates import readings
from opinionmill.model.model import Model, load
from opinionmill.report.findings import Finding, other_findings, top_problems
from opinionmill.report.mentions import Mention
from opinionmill.report.page.render import framed, render
from opinionmill.report.problems.problem_list import Problem, ProblemSource, read_problems
from opinionmill.report.saving import TABLE, StrPath, check_page, table_files
from opinionmill.report.statistics.summary import Summary, SummarySettings, summarise
from opinionmill.report.store.blocks import Block, coalesced
from opinionmill.report.store.intake import ReviewStore, take_in
from opinionmill.report.store.labelling import LabellingOptions, label_store
from opinionmill.report.store.spool import ArraySpool
from opinionmill.report.tables import TABLES, Row, write_csv, write_json
from opinionmill.report.themes import IGNORE
from opinionmill.report.topics.assignment import TopicRules
from opinionmill.report.topics.term_sheet import SheetSource, read_sheet
from opinionmill.report.wording import listed
from opinionmill.system.overwriting import PAGE, guarded
from opinionmill.system.processes import usable_cores
from opinionmill.text.language import language_name

_FEW_BLOCKS = 2  # up to which a summary is mostly Python's work, which threads do not share


@dataclass(frozen=True, repr=False)
class Report:
    """`model` says in words what found the opinions. `sheet` is the user's regrouping of terms."""

    name: str
    model: str
    inputs: list[Path]
    lists: list[Path]  # the user's sheet of terms and list of problems, where those are files
    columns: dict[str, dict[str, str]]
    account: Account
    warnings: list[str]
    sheet: dict[str, str]
    problems: list[Problem]  # the user's, and then those that were found
    settings: SummarySettings
    store: ReviewStore
    blocks: ArraySpool[Block]  # one for each of the store's chunks
    topic_rules: TopicRules
    threads: int

    def __repr__(self) -> str:
        return f"<opinionmill.Report of {len(self.store):,} reviews>"

    def _repr_html_(self) -> str:
        return framed(self.html())

    @cached_property
    def summary(self) -> Summary:
        return summarise(self._joined_blocks, self.settings)

    @cached_property
    def questions(self) -> list[Summary]:
        """One for each text column, where a file has several, over the reviews that answer it."""
        code = self.settings.codebook.questions.code
        return [self._narrowed(Block.of_question, code(name), question=name) for name in self.store.questions]

    def by_product(self, products: Sequence[str]) -> list[Summary]:
        def summary(name: str) -> Summary:
            return self._narrowed(Block.of_product, self.settings.products.index(name), product=name)

        with ThreadPoolExecutor(self.threads if len(self._joined_blocks) > _FEW_BLOCKS else 1) as pool:
            return list(pool.map(summary, products))

    def _narrowed(self, narrow: Callable[[Block, int], Block], code: int, **scope: str) -> Summary:
        blocks = coalesced(narrow(block, code) for block in self._joined_blocks)
        return summarise(ArraySpool(Block, blocks), self.settings, **scope)

    @cached_property
    def _joined_blocks(self) -> ArraySpool[Block]:
        return ArraySpool(Block, coalesced(self.blocks))

    def mentions(self) -> Iterator[Mention]:
        """Every opinion that is counted, with its topic, problem and request."""
        themes = self.settings.codebook.themes
        for chunk, block in zip(self.store.chunks, self.blocks, strict=True):
            _, mentions = self.store.mentions(chunk)
            for place, topic, problem, request in block.labels[
                ["opinion", "topic", "problem", "request"]
            ].tolist():
                mention = mentions[place]
                mention.problem, mention.request = (
                    themes["problem"].keys[problem],
                    themes["request"].keys[request],
                )
                mention.topic = themes["topic"].keys[topic]
                if not topic:  # too rare to have a code
                    self.topic_rules.assign([mention])
                yield mention

    @property
    def findings(self) -> list[Finding]:
        """The top problems, and then the answer to each other question."""
        return top_problems(self.summary) + other_findings(self.summary, "problem")

    @property
    def has_own_list(self) -> bool:
        return any(not problem.found for problem in self.problems)

    @cached_property
    def new_names(self) -> set[str]:
        """The problems and requests that fit no row of the user's list."""
        return {problem.name for problem in self.problems if problem.found} if self.has_own_list else set()

    @property
    def coverage(self) -> dict[str, int]:
        account, silent = self.account, self.account.no_opinion or 0
        return {
            "read": account.read,
            "empty": account.empty,
            "duplicate": account.duplicate,
            "not english": account.skipped,
            "counted": account.used,
            "with opinions": account.used - silent,
            "with no opinion": silent,
        }

    @property
    def languages(self) -> list[tuple[str, int]]:
        """The code of each that was read, and its number of reviews, commonest first."""
        return sorted(self.account.used_languages.items(), key=lambda pair: (-pair[1], pair[0]))

    @property
    def main_languages(self) -> str:
        """In words: those of one review in twenty or more."""
        (first, _), *others = self.languages
        codes = [first, *(code for code, count in others if 20 * count >= len(self.store))]
        return listed(list(map(language_name, codes)))

    def column(self, role: str) -> str:
        """The name of the column in that role, those of several files joined, or ""."""
        return ", ".join(dict.fromkeys(names[role] for names in self.columns.values() if role in names))

    def table(self, name: str) -> list[Row]:
        """One dictionary for each row, as `pandas.DataFrame` takes them."""
        if name not in TABLES:
            raise InputError(f"There is no table {name!r}. Choose from {', '.join(TABLES)}.")
        return list(TABLES[name](self))

    def html(self) -> str:
        return render(self)

    def save(self, path: StrPath, *, force: bool = False) -> None:
        """Write the page. Only `force` replaces a file that is not a report."""
        check_page(path, self.inputs, force=force)
        with guarded(path, PAGE, force=force) as stream:
            stream.write(self.html().encode())

    def save_tables(self, path: StrPath, *, force: bool = False) -> None:
        """Write every table: to one file if `path` ends in .json, or else to a folder of CSV files.

        Only `force` replaces a table that has been edited.
        """
        files = table_files(path, self.inputs, self.lists, force=force)
        if not files:
            with guarded(path, TABLE, force=force) as stream:
                write_json({name: rows(self) for name, rows in TABLES.items()}, stream)
        for name, file in files.items():
            with guarded(file, TABLE, force=force) as stream:
                write_csv(TABLES[name](self), stream)


def make_report(
    reviews: Source,
    *,
    model: Model | StrPath | None = None,
    problems: ProblemSource | None = None,
    topics: SheetSource | None = None,
    since: datetime.date | str | None = None,
    product: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    jobs: int | None = 1,
) -> Report:
    """Summarise raw reviews or tagged records: whatever `read_reviews` takes, or its result.

    `model` tags them; by default the starter does, and records keep the opinions that they have.
    `problems` is the user's list: a file, names, a dictionary of descriptions, or rows. `topics` is a sheet
    or a dictionary that gives terms their topics. Reviews from `since` on are compared with those before.
    `product` is the kind of thing reviewed ("camera"). `jobs` cores do the work; None uses all.
    """
    sheet = read_sheet({} if topics is None else topics)
    given = [] if problems is None else read_problems(problems)
    first_recent = None if since is None else _day(since)
    source, account = read_reviews(reviews, columns), Account()
    tagger = cache(lambda: model if isinstance(model, Model) else load(model))
    store = take_in(source, account, tagger, retag=model is not None, jobs=jobs)
    name = _name(source.paths)
    if not store:
        raise InputError(
            f"There is nothing to report in {name}: of {account.read:,} rows, {account.empty:,} are empty "
            f"and {account.skipped:,} are {account.skip_reason}. {account.skipped_advice()}".strip()
        )
    if first_recent and all(np.isnat(chunk.cells["day"]).all() for chunk in store.chunks):
        raise InputError(f"--since needs dates, and {name} has none. Name their column with --date-column.")
    labelling = label_store(store, LabellingOptions(given, sheet, product, first_recent, jobs))
    for remark in labelling.warnings:
        warnings.warn(remark, stacklevel=2)
    account.no_opinion = len(store) - sum(
        len(np.unique(block.labels["review"])) for block in labelling.blocks
    )
    shown: dict[str, list[str]] = {
        kind: [one.name for one in labelling.problems if one.kind == kind and one.name != IGNORE]
        for kind in ("problem", "request")
    }
    if any(store.categories):
        shown["category"] = []
    return Report(
        name=name,
        model=_describe(tagger(), model) if tagger.cache_info().currsize else _TAGGED_BEFORE,
        inputs=source.paths + _paths(model, topics, problems),
        lists=_paths(topics, problems),
        columns=source.columns,
        account=account,
        warnings=labelling.warnings,
        sheet=sheet.topics,
        problems=labelling.problems,
        settings=SummarySettings(
            labelling.codebook, store.catalogue.products, store.catalogue.scale or 0, first_recent, shown
        ),
        store=store,
        blocks=labelling.blocks,
        topic_rules=labelling.topics,
        threads=jobs or usable_cores(),
    )


_TAGGED_BEFORE = "None was run: the records came with their opinions, and do not say what found them."


def _day(since: datetime.date | str) -> datetime.date:
    text = since.isoformat() if isinstance(since, datetime.date) else str(since)
    days = set(readings(text).values())
    if len(days) != 1:
        raise InputError(f"Give --since as year-month-day, such as 2024-03-01, not as {text!r}.")
    return days.pop()


def _paths(*given: object) -> list[Path]:
    return [Path(path) for path in given if isinstance(path, str | os.PathLike)]


def _describe(model: Model, given: Any) -> str:
    name = "A model" if given is model else "The starter model" if given is None else Path(given).name
    note = " It is general, and has not learned from these reviews." if given is None else ""
    return f"{name} ({model.name}, fingerprint {model.fingerprint()[:12]}).{note}"


def _name(paths: list[Path]) -> str:
    """Never a folder's path, since a report is passed on."""
    if len(paths) > 3:
        return f"{len(paths)} files"
    return (
        ", ".join("standard input" if path.name == "-" else path.name for path in paths)
        or "the reviews given"
    )
