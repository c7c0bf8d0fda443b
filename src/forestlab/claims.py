"""What a claim cell calls to tie the prose to the computation behind it."""

import numpy as np


def glue(name: str, value: object) -> None:
    """Store `value` for the `{glue:text}` role, without displaying it.

    Parameters
    ----------
    name : str
        The key, unique in the page.
    value : object
        A number or a string. A numpy scalar is converted, as MyST-NB cannot format it.
    """
    import myst_nb

    builtin = value.item() if isinstance(value, np.generic) else value
    myst_nb.glue(name, builtin, display=False)


def stated(text: str, value: float, margin: float = 0) -> None:
    """Fail unless `value` rounds to `text`, which the build also finds in the prose.

    Parameters
    ----------
    text : str
        A number as the prose writes it: "0.43", "2.6%", "3,975" or "−0.1".
    value : float
        The computed number.
    margin : float, default=0
        An allowed difference beyond rounding, on the scale of `value`.
    """
    digits = text.replace(",", "").replace("−", "-").removesuffix("%")
    scale = 0.01 if text.endswith("%") else 1
    rounding = 0.5 * 10 ** -len(digits.partition(".")[2]) * scale
    if not abs(value - float(digits) * scale) <= rounding + margin + 1e-12:
        raise AssertionError(f"The prose says {text}, but the code gives {value}.")
