"""One colour and one shape per class, the same in every figure of the book."""

# Okabe and Ito's colour-blind-safe hues, mid-toned first so they suit dark pages too.
SERIES = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
MARKERS = ["o", "^", "s", "D", "v", "P"]

_CLASSES = [
    ["Adelie", "Chinstrap", "Gentoo"],
    ["setosa", "versicolor", "virginica"],
    ["lightning", "accident", "arson", "burning_off"],
    ["A", "B", "C", "D"],
]
COLOURS = {name: SERIES[i] for group in _CLASSES for i, name in enumerate(group)}
SHAPES = {name: MARKERS[i] for group in _CLASSES for i, name in enumerate(group)}
