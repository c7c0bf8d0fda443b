import ast

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from forestlab.publish.source.page import get_info
from tests.labs import get_page, right, wrong


def make_editor(number, lab, label):
    """Return `edit(old, new)`, which gives the solution's functions after that edit."""
    source = "\n".join(
        cell.source
        for cell in get_page(number).select_cells("code")
        if get_info(cell).label == label and get_info(cell).in_solution
    )

    def edit(old, new):
        assert old in source, old
        module = ast.parse(source.replace(old, new))
        module.body = [n for n in module.body if isinstance(n, ast.FunctionDef)]
        variables = dict(vars(lab))
        exec(compile(module, "<edited>", "exec"), variables)
        return {node.name: variables[node.name] for node in module.body}

    return edit


def make_exhaustive_search(compute_impurity):
    def search(x, y, minsplit=5):
        x, y = np.asarray(x), np.asarray(y)
        values, splits = np.unique(x), []
        for threshold in (values[1:] + values[:-1]) / 2:
            sides = y[x < threshold], y[x >= threshold]
            if min(map(len, sides)) >= minsplit:
                total = sum(len(side) * compute_impurity(side) for side in sides)
                splits.append((round(total / len(y), 11), threshold))
        return min(splits)[::-1] if splits else None

    return search


def compute_gini(y):
    shares = np.unique(y, return_counts=True)[1] / len(y)
    return shares @ (1 - shares)


def best_gap(lab):
    edit = make_editor(7, lab, "best_gap")
    distinct = "x_sorted[:-1] < x_sorted[1:]"
    sizes = "(n_left >= minsplit) & (n_right >= minsplit)"
    yield right(**edit(distinct, "np.diff(x_sorted) != 0"))
    yield right(**edit(sizes, "np.minimum(n_left, n_right) >= minsplit"))
    yield wrong("equal values", **edit(distinct, "x_sorted[:-1] <= x_sorted[1:]"))
    yield wrong("differ only a little", **edit(distinct, "np.diff(x_sorted) >= 1"))
    yield wrong("differ only", **edit(distinct, "np.diff(x_sorted.round(2)) > 0"))
    yield wrong("", **edit(distinct, "~np.isclose(x_sorted[:-1], x_sorted[1:])"))
    yield wrong("with `&`", **edit("minsplit) & (", "minsplit) and ("))
    yield wrong("exactly `minsplit`", **edit(">= minsplit", "> minsplit"))
    yield wrong("left side has fewer", **edit(sizes, "n_right >= minsplit"))
    yield wrong("right side has fewer", **edit(sizes, "n_left >= minsplit"))


def sweep_split(lab):
    edit = make_editor(7, lab, "sweep_split")
    left = "np.cumsum(in_class)[:-1]"
    terms = "left**2 / n_left + right**2 / n_right"
    integer_gaps = make_editor(7, lab, "best_gap")(
        "x_sorted[:-1] < x_sorted[1:]", "np.diff(x_sorted) >= 1"
    )
    edit_with_integer_gaps = make_editor(
        7, type(lab)(**vars(lab) | integer_gaps), "sweep_split"
    )
    yield right(**edit("in_class.sum()", "sum(in_class)"))
    yield right(**edit("np.argsort(x)", "sorted(range(len(x)), key=lambda i: x[i])"))
    yield wrong("a loop", sweep_split=make_exhaustive_search(compute_gini))
    recount = "np.array([sum(in_class[:i]) for i in n_left])"
    yield wrong("a loop", **edit(left, recount))
    yield wrong("memory", **edit(left, "np.tri(len(x) - 1, len(x)) @ in_class"))
    yield right(**edit(left, "pd.Series(in_class).cumsum().to_numpy()[:-1]"))
    yield right(**edit(left, "np.cumsum(cl[:-1] == label, dtype=np.int64)"))
    for dtype in "int8", "int16", "int32":
        yield wrong("overflowing", **edit(left, f"{left}.astype(np.{dtype})"))
    yield wrong("less than 1", **edit_with_integer_gaps(left, left))
    yield wrong("for each gap", **edit(left, "np.cumsum(in_class)"))
    yield wrong("for each gap", **edit(left, "np.cumsum(in_class)[1:]"))
    yield wrong("same order", **edit("np.argsort(x)", "np.arange(len(x))"))
    yield wrong("only the left", **edit(terms, "left**2 / n_left"))
    yield wrong("only the right", **edit(terms, "right**2 / n_right"))
    yield wrong("include the left", **edit("in_class.sum() - left", "in_class.sum()"))
    yield wrong("twice", **edit(terms, "(left / n_left)**2 + (right / n_right)**2"))
    yield wrong("not squared", **edit(terms, "left / n_left + right / n_right"))


def sweep_split_fast(lab):
    edit = make_editor(7, lab, "sweep_split_fast")
    yield right(**edit("x.compress(cl == k)", "x[cl == k]"))
    yield right(sweep_split_fast=lab.sweep_split)
    yield wrong("for each gap", **edit("cl[:-1]", "cl[1:]"))
    yield wrong("for each gap", **edit("** 2", ""))
    yield wrong("overflowing", **edit("dtype=float", "dtype=np.int16"))


def sweep_timing(lab):
    times = {"sweep_seconds": [0.001, 0.01, 0.1], "stump_seconds": [0.01, 0.2, 4]}
    yield right(**times, sweep_slope=1)
    yield wrong("no logs", **times, sweep_slope=1e-7)
    yield wrong("stump's slope", **times, sweep_slope=1.3)
    yield wrong("one positive time", **times | {"sweep_seconds": [0.01]})
    yield wrong("the same", **dict.fromkeys(times, times["sweep_seconds"]))
    erratic = {"sweep_seconds": [1, 0.1, 0.01], "stump_seconds": [0.2] * 3}
    yield right(**erratic, sweep_slope=-1)


def best_feature(lab):
    edit = make_editor(7, lab, "best_feature")
    gini = "1 - np.sum((counts / len(y)) ** 2)"
    yield right(**edit(gini, "sum(c * (len(y) - c) for c in counts) / len(y) ** 2"))
    yield right(
        **edit("(column, y, minsplit)", "(X[:, feature], y, minsplit=minsplit)")
    )
    yield wrong("not subtracted", **edit("1 - np.sum", "np.sum"))
    yield wrong("not the shares", **edit("counts / len(y)", "counts"))
    two_class_gini = "2 * counts[0] / len(y) * (1 - counts[0] / len(y))"
    yield wrong("any number of classes", **edit(gini, two_class_gini))
    yield wrong("`find_split` itself", **edit("find_split(col", "sweep_split(col"))
    yield wrong("`minsplit`", **edit("(column, y, minsplit)", "(column, y, 5)"))
    yield wrong("`y`", **edit("(column, y, ", "(column, np.round(y), "))


def grow_tree(lab):
    edit = make_editor(7, lab, "grow_tree")
    pure, comparison = "np.all(y == y[0])", '] < node["threshold"]'
    yield right(**edit(pure, "node['impurity'] == 0"))
    yield right(**edit(f"max_depth == 0 or {pure}", "max_depth < 1 or len(set(y)) < 2"))
    yield wrong("on the threshold", **edit(comparison, comparison.replace("<", "<=")))
    yield wrong("swapped", **edit(comparison, comparison.replace("<", ">")))
    yield wrong("not pure", **edit(pure, "node['impurity'] < 0.1"))
    yield wrong("not pure", **edit(pure, "node['impurity'] < 0.01"))
    yield wrong("not pure", **edit(pure, "len(set(y[:2])) == 1"))
    yield wrong("not pure", **edit(pure, "y[0] == y[-1]"))
    yield wrong("IndexError", **edit(pure, "np.all(y == y[1])"))
    yield wrong("that is pure", **edit(pure, "False"))
    yield wrong("max_depth 0", **edit("max_depth == 0", "False"))
    yield wrong("a level still", **edit("max_depth == 0", "max_depth <= 1"))
    yield wrong("max_depth - 1", **edit("max_depth - 1", "max_depth"))
    yield wrong("*settings", **edit("*settings", "max_depth - 1"))
    yield wrong("`make_leaf`, and", **edit("*settings", "max_depth - 1, minsplit"))
    unchanged_call = "X, y, max_depth, minsplit"
    left_call = "X[goes_left], y[goes_left], *settings"
    yield wrong("RecursionError", **edit(left_call, unchanged_call))


def predict_tree(lab):
    def predict_all_rows(node, X):
        if "left" not in node:
            return np.full(len(X), node["prediction"])
        sides = predict_all_rows(node["left"], X), predict_all_rows(node["right"], X)
        return np.where(X[:, node["feature"]] < node["threshold"], *sides)

    edit = make_editor(7, lab, "predict_tree")
    child = 'node["left"] if goes_left else node["right"]'
    yield right(predict_tree=predict_all_rows)
    yield right(**edit(child, 'node["left" if goes_left else "right"]'))
    yield wrong("on the threshold", **edit("] < node", "] <= node"))
    yield wrong("swapped", **edit("if goes_left", "if not goes_left"))
    yield wrong("first column", **edit('case[node["feature"]]', "case[0]"))
    yield wrong("root's prediction", **edit("return node[", "return tree["))
    yield wrong("not its prediction", **edit('node["prediction"]', "node"))
    yield wrong("RecursionError", **edit(child, child.replace("node", "tree")))


def match_library_tree(lab):
    def fit_tree(X=lab.X_train, y=lab.y_train, **limits):
        return DecisionTreeClassifier(max_depth=3, random_state=7, **limits).fit(X, y)

    yield right(library_tree=fit_tree(min_samples_leaf=5))
    yield right(library_tree=fit_tree(lab.train[lab.features], min_samples_leaf=5))
    yield wrong("min_samples_leaf", library_tree=fit_tree(min_samples_split=5))
    yield wrong(
        "X_train", library_tree=fit_tree(lab.X_test, lab.y_test, min_samples_leaf=5)
    )
    yield wrong("different splits", my_tree=lab.grow_tree(lab.X_train, lab.y_train, 2))
    yield wrong("same as scikit-learn's", my_predictions=lab.library_predictions)
    yield wrong("your own tree", my_predictions=lab.y_test)


def sweep_regression(lab):
    edit = make_editor(7, lab, "sweep_regression")
    yield right(sweep_regression=make_exhaustive_search(np.var))
    yield right(**edit("y.sum() - sum_left", "-sum_left"))
    yield wrong("Divide it by n", **edit("n_right) / len(y)", "n_right)"))
    yield wrong("order of x", **edit("np.cumsum(y[order])", "np.cumsum(y)"))
    yield wrong("only the left", **edit(" - sum_right**2 / n_right", ""))
    yield wrong(
        "two given functions",
        **edit("sweep_regression, mean_leaf)", "sweep_regression)"),
    )
    yield wrong("Subtract the mean", **edit(" - np.mean(y)", ""))


def prune_tree(lab):
    def sum_costs_and_leaves(node):
        if "left" not in node:
            return np.array([node["n"] * node["impurity"], 1])
        return sum_costs_and_leaves(node["left"]) + sum_costs_and_leaves(node["right"])

    def compute_strength(node, n_total):
        cost, leaf_count = sum_costs_and_leaves(node)
        return (node["n"] * node["impurity"] - cost) / (leaf_count - 1) / n_total

    def prune_parent_first(node, alpha, n_total):
        if "left" in node and compute_strength(node, n_total) <= alpha:
            return {key: node[key] for key in ("n", "impurity", "prediction")}
        return lab.prune_tree(node, alpha, n_total)

    edit = make_editor(7, lab, "prune_tree")
    comparison = "link_strength(node, n_total) <= alpha"
    yield right(link_strength=compute_strength)
    yield right(**edit(comparison, "not link_strength(node, n_total) > alpha"))
    yield wrong("pruned first", prune_tree=prune_parent_first)
    yield wrong("one fewer", **edit("(len(leaves) - 1)", "len(leaves)"))
    yield wrong("not divided by `n_total`", **edit(" / n_total", ""))
    yield wrong("share of all", **edit("/ n_total", '/ node["n"]'))
    yield wrong(
        "same `alpha`", **edit("[side], alpha, n_total", '[side], alpha, node["n"]')
    )
    yield wrong("equals alpha", **edit("<= alpha", "< alpha"))
    yield wrong("stronger than alpha", **edit("<= alpha", ">= alpha"))
    yield wrong("changed its argument", **edit("node = node.copy()", ""))


def pruning_path(lab):
    edit = make_editor(7, lab, "pruning_path")
    yield right(pruning_path=lambda tree: np.array(lab.pruning_path(tree)))
    yield right(**edit("tree, alpha, n_total", "tree, alpha * (1 + 1e-12), n_total"))
    yield wrong("", **edit("alpha = min", "alpha = max"))
    yield wrong("not replaced", **edit("tree = prune_tree", "prune_tree"))
    yield wrong("same `n_total`", **edit("(b, n_total)", '(b, b["n"])'))


def choose_ccp_alpha(lab):
    errors = lab.fold_errors
    yield right(fold_errors=list(errors), simple_alpha=round(lab.simple_alpha))
    # This row's mean is between the limits for ddof=0 and ddof=1.
    between_limits = errors.copy()
    best_errors = errors[lab.means.argmin()]
    between_limits[-2] = best_errors + 0.31 * best_errors.std(ddof=1)
    for alpha in lab.simple_alpha, lab.alphas[-2]:
        yield right(fold_errors=between_limits, simple_alpha=alpha)
    yield wrong("sign", fold_errors=-errors)
    yield wrong("too small", fold_errors=np.sqrt(errors))
    yield wrong("a row for each alpha", fold_errors=errors.T)
    yield wrong("training error", fold_errors=np.tile(lab.alphas[:, None], 10))
    yield wrong("its index", simple_alpha=list(lab.alphas).index(lab.simple_alpha))
    yield wrong("its index", best_alpha=lab.means.argmin())
    yield wrong("a lower mean", best_alpha=lab.alphas[lab.means.argmax()])
    yield wrong("√10", simple_alpha=lab.alphas[-1])
    yield wrong("also within", simple_alpha=lab.alphas[lab.means <= lab.limit][0])


def root_stability(lab):
    count = lab.flipper_root_count
    yield right(flipper_root_count=np.int32(count))
    yield wrong("bill length", flipper_root_count=100 - count)
    yield wrong("a share", flipper_root_count=count / 100)
