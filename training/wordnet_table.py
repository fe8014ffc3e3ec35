"""Build the shipped table of word relations: python -m training.wordnet_table NLTK_DATA_FOLDER"""

import gzip
import sys
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import nltk
from nltk.corpus.reader.wordnet import Lemma, Synset, WordNetCorpusReader

from opinionmill.text.lexical.wordnet import COLUMNS, TABLE

SENSES = 3
PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}


class Reader(WordNetCorpusReader):
    def map_wn(self, version: str = "wordnet") -> None:
        """No other language is read, so no map between versions is needed."""

    @cached_property
    def counts(self) -> dict[str, int]:
        with self.open("cntlist.rev") as lines:
            return {key: int(count) for key, _, count in map(str.split, lines)}

    def lemma_count(self, lemma: Lemma) -> int:
        """From memory: NLTK searches the file for each."""
        return self.counts.get(lemma.key(), 0)


def is_word(name: str) -> bool:
    return name.replace("-", "").isalnum() and not name.istitle() and not name[0].isdigit()


def names(things: Iterable[Lemma | Synset]) -> list[str]:
    """The words of lemmas or synsets. NLTK gives neighbours in no fixed order, so they are sorted."""
    groups = (thing.lemma_names() if isinstance(thing, Synset) else [thing.name()] for thing in things)
    return [name.lower() for group in sorted(groups) for name in group if is_word(name)]


@cache
def noun_class(synset: Synset) -> str:
    if synset.name() == "physical_entity.n.01":
        return "part"
    if synset.name() in ("attribute.n.02", "measure.n.02"):
        return "property"
    above = sorted(synset.hypernyms())
    return noun_class(above[0]) if above else "other"


def relations(lemma: Lemma) -> dict[str, list[str]]:
    synset = lemma.synset()
    heads = synset.similar_tos() if synset.pos() == "s" else [synset]
    return {
        "synonym": names([synset]),
        "antonym": names(lemma.antonyms()),
        "similar": names(synset.similar_tos() + synset.also_sees()) if synset.pos() in "as" else [],
        "hypernym": names(synset.hypernyms()),
        "derived": names(lemma.derivationally_related_forms()),
        "pertainym": names(lemma.pertainyms()),
        "attribute": names(attribute for head in heads for attribute in head.attributes()),
        "part": names(synset.part_meronyms()),
    }


def entry(word: str, senses: list[Lemma]) -> dict[str, list[str]]:
    columns = {"uses": [str(1 + sum(sense.count() for sense in senses))]}
    if senses[0].synset().pos() == "n":
        columns["kinds"] = [sense.synset().lexname().removeprefix("noun.") for sense in senses]
        columns["classes"] = [noun_class(sense.synset()) for sense in senses]
    found = [relations(sense) for sense in senses[:SENSES]]
    for name in found[0]:
        columns[name] = list(dict.fromkeys(other for each in found for other in each[name] if other != word))
    return columns


def build(wordnet: Reader) -> None:
    table: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for part, file in PARTS.items():
        for word in filter(is_word, wordnet.all_lemma_names(part)):
            if senses := [sense for sense in wordnet.lemmas(word, part) if is_word(sense.name())]:
                table[f"{word} {part}"] = entry(word, senses)
        with wordnet.open(f"{file}.exc") as irregular:
            for word, *bases in map(str.split, irregular):
                if is_word(word):
                    table[f"{word} {part}"]["base"] = list(filter(is_word, bases))
    lines = [
        "\t".join([key, *(" ".join(table[key].get(name, ())) for name in COLUMNS)]) for key in sorted(table)
    ]
    TABLE.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
    print(f"{len(lines):,} entries, {TABLE.stat().st_size:,} bytes")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, ZipFile(f"{sys.argv[1]}/corpora/wordnet.zip") as archive:
        archive.extractall(folder)  # the reader seeks, which is slow inside an archive
        nltk.data.path.insert(0, folder)
        build(Reader(nltk.data.find("wordnet"), None))
