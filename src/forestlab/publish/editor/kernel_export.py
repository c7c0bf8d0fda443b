"""Runs inside a page's kernel: records variables as source code for the browser."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from IPython.display import publish_display_data

MAX_ELEMENT_COUNT = 10_000
MAX_REQUESTED_ELEMENT_COUNT = 200_000

_records: list[dict[str, dict[str, str]]] = []


class _ExportError(Exception):
    """The message completes a sentence that starts with the variable's name."""


def record_variables(
    variables: Mapping[str, object], names: list[str], requested_names: list[str]
) -> None:
    """Record `names` now, before a solution can rebind or mutate them.

    Those in `requested_names`, which `:editor:` lists, are converted to arrays.
    """
    record = {}
    for name in filter(variables.__contains__, names):
        value, limit = variables[name], MAX_ELEMENT_COUNT
        if name in requested_names:
            limit = MAX_REQUESTED_ELEMENT_COUNT
            if isinstance(value, list | tuple) or hasattr(value, "__array__"):
                value = np.asarray(value)[()]
        try:
            record[name] = {"code": f"{name} = {_Formatter(limit).format(value)}"}
        except _ExportError as error:
            record[name] = {"reason": str(error)}
        except RecursionError:
            record[name] = {"reason": "is nested too deeply to copy to this editor"}
    _records.append(record)


def publish_records() -> None:
    publish_display_data({"application/json": {"records": _records}})


class _Formatter:
    """Formats a value as an expression that needs only `np`."""

    def __init__(self, max_element_count: int) -> None:
        self.max_element_count = max_element_count
        self.element_count = 0

    def format(self, value: object) -> str:
        self._require_size(value.size if isinstance(value, np.ndarray) else 0)
        if isinstance(value, np.ndarray) and value.dtype.kind in "biufUO":
            # With no dtype, integers get the browser's own index type.
            is_default = value.dtype == np.int64 and np.all(abs(value) < 2**31)
            dtype = "int" if is_default else repr(str(value.dtype))
            array = f"np.array({self.format(value.tolist())}, dtype={dtype})"
            return array if value.size else f"{array}.reshape({value.shape})"
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            return self.format(value.item())
        if type(value) is dict:
            items = (f"{self.format(k)}: {self.format(v)}" for k, v in value.items())
            return f"{{{', '.join(items)}}}"
        if type(value) is list:
            return f"[{self._format_items(value)}]"
        if type(value) is tuple or type(value) is set:
            return f"{type(value).__name__}([{self._format_items(value)}])"
        self.element_count += 1 + (len(value) // 100 if type(value) is str else 0)
        self._require_size(0)
        if type(value) is float and not math.isfinite(value):
            return f"float('{value}')"
        if value is None or type(value) in (bool, int, float, str, range):
            return repr(value)
        library = type(value).__module__.partition(".")[0]
        kind = f"{library} {type(value).__name__}".removeprefix("builtins ")
        kind = kind.removeprefix("__main__ ")
        raise _ExportError(f"holds a {kind}, which cannot be copied to this editor")

    def _format_items(self, items: Iterable[object]) -> str:
        return ", ".join(map(self.format, items))

    def _require_size(self, additional_count: int) -> None:
        if self.element_count + additional_count > self.max_element_count:
            limit = f"{self.max_element_count:,}"
            raise _ExportError(f"has over {limit} values, too many for this editor")
