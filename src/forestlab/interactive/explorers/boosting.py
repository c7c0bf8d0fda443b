"""Steps through boosting's rounds, each fitted to the previous round's residuals."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from forestlab.alignment import align_rows, to_series
from forestlab.interactive.axes import HEIGHT, RIGHT, Axes
from forestlab.interactive.classes import Style, compute_point_radius
from forestlab.interactive.explorers.stepper import build_explorer
from forestlab.interactive.figure import Figure, Plot
from forestlab.interactive.svg import (
    FloatArray,
    IntArray,
    Steps,
    make_element,
    make_group,
    make_line,
)
from forestlab.interactive.validation import (
    align_labels,
    require_complete,
    require_row_count,
    to_numeric_series,
)

MAX_ROWS = 1000
MAX_STEPS = 60
_FIT_CSS, _NEXT_TREE_CSS = Style(0).css, Style(1).css


def explore_boosting(
    x: object,
    y: object,
    stages: Iterable[object],
    *,
    xlabel: str | None = None,
    ylabel: str | None = None,
    alt: str | None = None,
) -> Figure:
    """Step through the rounds of a boosted regression on one variable.

    Round 0 is the mean of `y`, where boosting for squared error starts.

    Parameters
    ----------
    x, y : vector
        The predictor and the target, in at most 1,000 rows.
    stages : iterable of vectors
        The predictions at `x` after each round, as from `staged_predict`.
    xlabel, ylabel : str, optional
        The axis titles. The defaults are the names of `x` and `y`.
    alt : str, optional
        Replaces the description for screen readers.

    Returns
    -------
    Figure
        Displayed when it is the last expression of a cell.
    """
    table, target = align_labels(to_series(x, "x").to_frame(), "x", y, "y")
    require_row_count(
        len(table),
        "x",
        MAX_ROWS,
        f"Take a sample, as with .sample({MAX_ROWS}), and pass its x and y, with the "
        "stages predicted for that sample.",
    )
    predictor, target = to_numeric_series(table, "x"), to_numeric_series(target, "y")
    require_complete(x=predictor, y=target)
    order = np.lexsort([target, predictor])
    xs, ys = predictor.to_numpy()[order], target.to_numpy()[order]
    stage_predictions = _collect_stages(stages, predictor)[:, order]
    fits = np.vstack([np.full(len(ys), ys.mean()), stage_predictions])
    rounds = _select_rounds(len(stage_predictions))
    residuals = ys - fits[rounds]
    increments = np.diff(fits, axis=0)[rounds[:-1]]

    xlabel, ylabel = xlabel or str(predictor.name), ylabel or str(target.name)
    radius = min(compute_point_radius(len(ys)), 2.8)
    axes = Axes(xs, np.vstack([ys, fits]))
    fit_paths = Steps(_build_step_path(axes, xs, fit) for fit in fits[rounds])
    fit_drawing = make_group(
        axes.draw_guides(xlabel, ylabel),
        Style(0).draw_points(axes.x(xs), axes.y(ys), radius, opacity=0.4, style=""),
        make_line(fit_paths, 2.5, style=_FIT_CSS),
    )
    axes = Axes(xs, np.vstack([residuals, increments]))
    points = [
        make_element("circle", cx=cx, cy=Steps(cys), r=radius, class_="fl-animated")
        for cx, cys in zip(axes.x(xs).round(), axes.y(residuals).round().T, strict=True)
    ]
    tree_paths = [*(_build_step_path(axes, xs, values) for values in increments), ""]
    residual_drawing = make_group(
        axes.draw_guides(xlabel, f"Residual: {ylabel}"),
        make_line(f"M{axes.x.start} {axes.y(0)}H{RIGHT}", opacity=0.5),
        make_group(*points, opacity=0.4),
        make_line(Steps(tree_paths), 2.5, style=_NEXT_TREE_CSS),
    )
    return build_explorer(
        [
            Plot(
                "The fit so far",
                f"Scatterplot of {ylabel} against {xlabel}, with the boosted fit as "
                f"it grows over {rounds[-1]} rounds.",
                HEIGHT,
                fit_drawing,
            ),
            Plot(
                "What is left to explain",
                "The residuals of that fit, with the step that the next tree adds.",
                HEIGHT,
                residual_drawing,
            ),
        ],
        legend={
            "the fit": make_line("M-11 0H8", 2.5, style=_FIT_CSS),
            "what the next tree adds": make_line("M-11 0H8", 2.5, style=_NEXT_TREE_CSS),
        },
        slider_label="Rounds",
        readouts=[
            f"Round {n} of {rounds[-1]}{'' if n else ', the mean alone'}: the mean "
            f"squared residual is {_format_loss(loss)}."
            for n, loss in zip(rounds, (residuals**2).mean(axis=1), strict=True)
        ],
        initial_step=0,
        alt=alt,
    )


def _collect_stages(stages: Iterable[object], predictor: pd.Series) -> FloatArray:
    """Return rounds by rows, in the row order of `predictor`."""
    if hasattr(stages, "fit"):
        raise TypeError(
            "stages must hold predictions, not be a model. Pass "
            "model.staged_predict(X), or for a pipeline "
            "pipeline[-1].staged_predict(pipeline[:-1].transform(X))."
        )
    predictions = []
    for index, stage in enumerate(stages):
        name = f"stages[{index}]"
        aligned = align_rows({"x": predictor, name: to_series(stage, name)})[name]
        # A copy, since a generator may update one array in place.
        values = aligned.to_numpy(dtype=float, na_value=np.nan, copy=True)
        if not np.isfinite(values).all():
            raise ValueError(
                f"{name} has missing or infinite values. Pass a finite prediction "
                "for each row of x."
            )
        predictions.append(values)
    if not predictions:
        raise ValueError(
            "stages is empty. A generator runs once, so call staged_predict again."
        )
    return np.array(predictions)


def _select_rounds(round_count: int) -> IntArray:
    """Return every round, or the early ones and then a geometric sequence."""
    if round_count <= MAX_STEPS:
        return np.arange(round_count + 1)
    early_count = MAX_STEPS // 3
    later = np.geomspace(early_count, round_count, MAX_STEPS - early_count + 1)
    return np.union1d(np.arange(early_count), later.round().astype(np.intp))


def _build_step_path(axes: Axes, predictor: FloatArray, values: FloatArray) -> str:
    """Return a step function that changes halfway between adjacent rows."""
    xs, ys = axes.x(predictor), axes.y(values).round()
    changes = np.flatnonzero(np.diff(ys))
    steps = "".join(f"H{(xs[i] + xs[i + 1]) / 2:.0f}V{ys[i + 1]:g}" for i in changes)
    return f"M{xs[0]:.0f} {ys[0]:g}{steps}H{xs[-1]:.0f}"


def _format_loss(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"
