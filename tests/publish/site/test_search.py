"""The search index holds the lesson, and no solution, hint or quiz."""

import gzip

from tests.sample_course import sample_course
from tests.support import build


def test_index_has_no_answers_even_when_solutions_are_open(tmp_path):
    result = build(sample_course(tmp_path))
    assert result.returncode == 0, result.stdout
    site = tmp_path / "_build/html"
    fragments = site.glob("_static/pagefind/fragment/*")
    text = "".join(gzip.decompress(file.read_bytes()).decode() for file in fragments)
    assert "What do you see?" in text
    assert "labs/02-two.html#exercise-2-1-look-closely" in text
    for answer in ("wombat", "quokka", "np.unique", "One class has every case"):
        assert (
            answer
            in (site / "labs/01-one.html").read_text()
            + (site / "labs/02-two.html").read_text()
        )
        assert answer not in text
    assert not (site / "searchindex.js").exists()
