"""Checks on a model file's contents. Compiled code indexes by them and tests no bounds."""

from itertools import product

import numpy as np

from opinionmill.hmm.labels import MOST_CATEGORIES
from opinionmill.hmm.observations import PART_COUNT
from opinionmill.hmm.pairing import KINDS
from opinionmill.hmm.tags import BACKGROUND, hybrid_count, legal_transitions
from opinionmill.hmm.variants import VARIANTS
from opinionmill.text.record import POLARITIES
from opinionmill.text.tagged import ABSENT

_OPINION_TAGS = len(POLARITIES) * 3  # explicit, implicit or unsaid
_LARGEST_EMISSION = 1e6  # an unseen word's are ratios, which may pass 1


def check_state(settings: dict, arrays: dict[str, np.ndarray]) -> None:
    """Raise ValueError unless these could be a trained model's."""
    categories, by_sign = settings.get("categories"), settings.get("polarity_by_mood")
    _require(str(settings.get("variant")) in VARIANTS, "variant")
    _require(
        all(isinstance(settings.get(name), bool) for name in ("null_aspects", "orientations")), "settings"
    )
    _require(by_sign is None or by_sign in map(list, product(range(len(POLARITIES)), repeat=3)), "polarities")
    if not isinstance(categories, list) or not all(isinstance(name, str) for name in categories):
        raise ValueError("the HMM's categories are not names")

    def checked(
        name: str, dtype: type, shape: tuple[int, ...], low: float = 0, high: float = np.inf
    ) -> np.ndarray:
        """The array, if it has that type and range, and that shape, in which -1 is any size."""
        _require(name in arrays and arrays[name].dtype == dtype and arrays[name].ndim == len(shape), name)
        array = arrays[name]
        _require(all(wanted in (size, -1) for wanted, size in zip(shape, array.shape, strict=True)), name)
        _require(array.size > 0 and low <= array.min() and array.max() <= high, name)
        return array

    basic_tags = checked("basic_tags", np.int32, (-1, 3), ABSENT)
    _require(len(basic_tags) <= MOST_CATEGORIES + 1 + _OPINION_TAGS, "basic_tags")
    _require((basic_tags < (len(categories), len(POLARITIES), 2)).all(), "basic_tags")
    count = hybrid_count(basic_tags)
    transitions = checked("transitions", np.float32, (count, count), high=1)
    _require(((transitions > 0) == legal_transitions(count)).all(), "transitions")
    parts = PART_COUNT if VARIANTS[settings["variant"]].parts_of_speech else 1
    checked("parts", np.float32, (parts, count), high=1)
    checked("links", np.float32, (int(np.prod(KINDS)),), high=1)
    checked("lexical", np.float32, checked("lexical_keys", np.uint64, (-1,)).shape, high=1)

    # Each row's tags rise from the background, so a token has a path, and no more nodes than there are tags.
    row_tags = checked("row_tags", np.int16, (-1,), high=count - 1)
    row_starts = checked("row_starts", np.int32, (len(checked("row_keys", np.uint64, (-1,))) + 1,))
    checked("row_emissions", np.float32, row_tags.shape, high=_LARGEST_EMISSION)
    opens = row_tags == BACKGROUND
    _require(opens[0] and np.array_equal(row_starts, np.r_[opens.nonzero()[0], len(opens)]), "row_starts")
    _require((opens[1:] | (np.diff(row_tags) > 0)).all(), "row_tags")


def _require(condition: object, name: str) -> None:
    if not condition:
        raise ValueError(f"the HMM has wrong {name}")
