"""Model-written French sentences, combined into as many distinct reviews as a test needs."""

import random
from itertools import product

THINGS = (
    "le lit",
    "le repas",
    "le service",
    "le parking",
    "le personnel",
    "le jardin",
    "le menu",
    "le quartier",
)
VERDICTS = {
    **dict.fromkeys(("excellent", "agréable", "impeccable", "magnifique", "formidable"), "positive"),
    **dict.fromkeys(("décevant", "horrible", "médiocre", "désagréable", "lamentable"), "negative"),
}
OPENINGS = (
    "Cette fois,",
    "Pour nous,",
    "Hier soir,",
    "À mon avis,",
    "Ce matin,",
    "Chez eux,",
    "En été,",
    "Pendant notre séjour,",
)


def labelled(count):
    rows = random.Random(0).sample(list(product(OPENINGS, THINGS, VERDICTS)), count)
    records = []
    for opening, thing, verdict in rows:
        text = f"{opening} {thing} était {verdict}."
        aspect, opinion = (
            {"text": word, "start": text.rindex(word), "end": text.rindex(word) + len(word)}
            for word in (thing.split()[1], verdict)
        )
        records.append(
            {
                "text": text,
                "opinions": [{"aspect": aspect, "opinion": opinion, "polarity": VERDICTS[verdict]}],
            }
        )
    return records


def reviews(count):
    return [record["text"] for record in labelled(count)]
