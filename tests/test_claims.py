import numpy as np
import pytest

from forestlab.claims import stated


@pytest.mark.parametrize(
    ("text", "good", "bad"),
    [("2.6%", 0.0264, 0.0266), ("3,975", 3975.4, 3976), ("−0.10", -0.104, np.nan)],
)
def test_stated_numbers_must_round_to_the_value(text, good, bad):
    stated(text, good)
    with pytest.raises(AssertionError, match="The prose says"):
        stated(text, bad)
