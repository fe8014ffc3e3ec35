from concurrent.futures import ThreadPoolExecutor

import opinionmill
from opinionmill.neural.frontends import form_table


def test_kept_rows_change_no_result_when_the_table_fills_or_threads_share_it(seed, monkeypatch):
    texts = [record["text"] for record in seed]
    expected = opinionmill.load().tag(texts)
    monkeypatch.setattr(form_table, "_ROWS", 60)
    model = opinionmill.load()
    with ThreadPoolExecutor(3) as pool:
        found = pool.map(model.tag, [texts[start : start + 4] for start in range(0, len(texts), 4)])
    assert [record for some in found for record in some] == expected
    assert model.tag(texts) == expected
