"""`forestlab sweep` finds claims that hold only for one seed or column order."""

import pytest

from forestlab.publish.cli import main
from forestlab.publish.sweep import vary_code
from tests.support import make_cell, write_course


def test_seeds_and_model_columns_vary_and_nothing_else():
    source = (
        "f(random_state=1, n=1)\nnp.random.default_rng(2)\nSEED = 3\nsizes = [1, 2, 3]"
    )
    assert vary_code(source, 2).split("\n") == [
        "f(random_state=2001, n=1)",
        "np.random.default_rng(2002)",
        "SEED = 2003",
        "sizes = [1, 2, 3]",
    ]
    assert len({vary_code("features = ['a', 'b', 'c']", run) for run in range(9)}) > 2


def test_every_failing_statement_is_listed(tmp_path):
    claim = "assert seed > 0\nassert seed < 1500\nassert seed == 1"
    page = "# A\n" + make_cell("seed = 1") + make_cell(claim, ":tags: [claim]")
    write_course(tmp_path, {"a": page})
    with pytest.raises(SystemExit) as failure:
        main(["sweep", "--course", str(tmp_path), "--runs", "2"])
    assert [line.strip() for line in str(failure.value).split("\n")[1:]] == [
        "a.md:12: in a, run 1: assert seed == 1",
        "a.md:11: in a, run 2: assert seed < 1500",
        "a.md:12: in a, run 2: assert seed == 1",
    ]
