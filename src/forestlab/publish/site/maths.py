"""Converts TeX to MathML at build time, so that pages need no script to show maths."""

import re
from html import escape

from docutils import nodes
from math_core import LatexError, LatexToMathML
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util import logging
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from forestlab.publish.site.diagnostics import FATAL

_logger = logging.getLogger(__name__)

# What MathJax accepts and math-core lacks, in terms of what it has.
_MACROS = {
    "mbox": r"\text{#1}",
    "hbox": r"\text{#1}",
    "substack": r"{\scriptstyle\begin{matrix}#1\end{matrix}}",
}
_REWRITES = [
    (r"\\(begin|end)\{split\}", r"\\\1{aligned}"),
    (r"\\(begin|end)\{flalign(\*?)\}", r"\\\1{align\2}"),
    (r"\\(begin|end)\{alignat(\*?)\}(\{\d+\})?", r"\\\1{align\2}"),
    (r"\\begin\{eqnarray\*?\}", r"\\begin{darray}{rcl}"),
    (r"\\end\{eqnarray\*?\}", r"\\end{darray}"),
    (
        r"\\DeclareMathOperator(\*?)\{(\\\w+)\}\{([^{}]*)\}",
        r"\\newcommand{\2}{\\operatorname\1{\3}}",
    ),
]
_NUMBERED_ENVIRONMENT = re.compile(
    r"(\\(?:begin|end)\{(?:align|equation|gather|multline))\}"
)
_ENVIRONMENT = re.compile(r"\\begin\{.*\\end\{|\\substack\{.*\}", re.DOTALL)


def convert_maths(app: Sphinx, doctree: nodes.document) -> None:
    """Give each maths node its MathML. A macro holds for the rest of its page."""
    converter = LatexToMathML(
        macros=_MACROS | _read_macros(app.config),
        global_group=True,
        allow_unreliable_rendering=True,
        fancy_error=False,
    )
    for node in doctree.findall(nodes.Element):
        if isinstance(node, nodes.math | nodes.math_block):
            is_block = isinstance(node, nodes.math_block)
            try:
                node["mathml"] = converter.convert_with_global_state(
                    _normalize_tex(node), displaystyle=is_block
                )
            except LatexError as error:
                reason = re.sub(r"^\d+: ", "", str(error))
                message = f"bad TeX in `{node.astext().strip()}`: {reason}"
                _logger.error("%s", message, location=node, type=FATAL)


def _read_macros(config: Config) -> dict[str, str]:
    """Read the macros that stock Jupyter Book would give to MathJax."""
    macros = (config.mathjax3_config or {}).get("tex", {}).get("macros", {})
    return {name: m if isinstance(m, str) else m[0] for name, m in macros.items()}


def _normalize_tex(node: nodes.Element) -> str:
    tex = node.astext().strip()
    for pattern, replacement in _REWRITES:
        tex = re.sub(pattern, replacement, tex)
    if isinstance(node, nodes.math):
        return tex
    if r"\tag" in tex:
        is_in_environment = _NUMBERED_ENVIRONMENT.search(tex)
        return tex if is_in_environment else rf"\begin{{align}}{tex}\end{{align}}"
    # Sphinx numbers the equations.
    tex = _NUMBERED_ENVIRONMENT.sub(r"\1*}", tex)
    if re.search(r"(?<!\\)&|\\\\", _ENVIRONMENT.sub("", tex)):
        return rf"\begin{{aligned}}{tex}\end{{aligned}}"
    return tex


def _visit_inline(translator: HTML5Translator, node: nodes.math) -> None:
    translator.body.append(node.get("mathml", escape(node.astext())))
    raise nodes.SkipNode


def _visit_block(translator: HTML5Translator, node: nodes.math_block) -> None:
    translator.body.append(
        translator.starttag(node, "div", "", CLASS="equation wide", tabindex=0)
    )
    translator.body.append(node.get("mathml", escape(node.astext())))
    if node.get("number"):
        number = get_node_equation_number(translator, node)
        translator.body.append(f'<span class="eqno">({number})</span>')
    translator.body.append("</div>")
    raise nodes.SkipNode


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_visit_inline, None), (_visit_block, None))
    app.connect("doctree-read", convert_maths)
