"""Stands in for `myst_nb.glue` in students' notebooks, which have no MyST-NB."""

import IPython.display


def glue(name: str, variable: object, display: bool = True) -> None:
    """Display `variable`. The notebook's text already holds the glued value.

    Parameters
    ----------
    name : str
        The key, which is not used.
    variable : object
        The value.
    display : bool, default=True
        Whether to display it.
    """
    if display:
        IPython.display.display(variable)
