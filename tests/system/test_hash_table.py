import numpy as np

from opinionmill.system.hash_table import KeySet, build_table, look_up


def test_a_table_agrees_with_a_dictionary():
    rng = np.random.default_rng(0)
    for size in (0, 1, 2, 5, 300):
        # Keys that differ only in their top bits all start their search at one slot.
        keys = rng.integers(0, 200, size, np.uint64) << np.uint64(56)
        values = np.arange(1, size + 1, dtype=np.int32)
        expected = dict(zip(keys.tolist(), values.tolist(), strict=True)) | {0: 0}
        table = build_table(keys, values)
        for key in np.arange(256, dtype=np.uint64) << np.uint64(56):
            assert look_up(*table, key) == look_up(*build_table(*table), key) == expected.get(key, 0)


def test_a_key_set_remembers_through_growth_and_never_holds_zero():
    keys = np.random.default_rng(0).integers(-(2**63), 2**63, 1_700_000)
    seen = KeySet()
    assert seen.add(np.array([0, 7, 0, 7, -7])).tolist() == [False, False, False, True, False]
    assert not any(seen.add(part).any() for part in np.split(keys, 2))
    assert seen.add(keys).all()
