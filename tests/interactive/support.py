"""Sample data, and parsers for a figure's HTML."""

import html
import json
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np

import forestlab as fl

PENGUINS = fl.load_penguins()
X, Y = PENGUINS[["bl", "bd", "fl", "bm"]], PENGUINS["species"]
BILLS = X[["bl", "bd"]]


def parse_data(figure):
    return json.loads(re.search(r'json">(.*?)</script>', figure._repr_html_())[1])


def parse_plots(figure):
    pattern = r'class="plot" loading="lazy" src="[^,]+,([^"]+)'
    sources = re.findall(pattern, figure._repr_html_())
    return [ElementTree.fromstring(unquote(html.unescape(s))) for s in sources]


def parse_points(figure, panel_index=0):
    coordinates = parse_data(figure)["panels"][panel_index]["coordinates"]
    return np.array(coordinates, dtype=float).T


def parse_columns(figure):
    return {column["name"]: column["texts"] for column in parse_data(figure)["columns"]}


def parse_readouts(figure):
    return parse_data(figure)["readouts"]
