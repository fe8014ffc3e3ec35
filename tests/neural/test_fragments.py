from opinionmill.neural.heads.fragments import without_fragments
from opinionmill.text.tagged import align


def kept(text, aspect, phrases):
    def span(words):
        return {"text": words, "start": text.index(words), "end": text.index(words) + len(words)}

    shared = {"aspect": span(aspect), "polarity": "negative", "kind": "request"}
    opinions = [shared | {"opinion": span(words), "confidence": sure} for words, sure in phrases.items()]
    tagged = align([{"text": text, "opinions": opinions}])
    return without_fragments(tagged.triplets, tagged.tokens)["confidence"].tolist()


def test_a_request_on_both_sides_of_its_aspect_counts_once():
    text = "Would be good if a map is also added"
    assert kept(text, "map", {"Would be good": 0.5, "is also added": 0.75}) == [0.75]
    assert kept(text, "map", {"Would be good": 0.75, "is also added": 0.5}) == [0.75]


def test_two_requests_about_one_aspect_stay_two():
    assert kept("Bring back the map and speed it up", "map", {"Bring back": 0.5, "speed it up": 1}) == [
        0.5,
        1,
    ]
