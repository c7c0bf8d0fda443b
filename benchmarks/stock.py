"""The same course, set up for Jupyter Book's own theme and execution."""

import json
import shutil

import nbformat
import yaml
from nbformat import v4

from forestlab.publish.execute.plan import plan_steps
from forestlab.publish.site.layout import lay_out_page


def write_stock_course(directory, course):
    shutil.copytree(course.root / "data", directory / "data")
    for page in course.pages.values():
        file = directory / f"{page.name}.ipynb"
        file.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(_create_notebook(course, page), file)
    shutil.copy(course.root / "_toc.yml", directory)
    # MathJax's CDN copy, served locally. That spares stock a second connection.
    mathjax = course.root / "node_modules/mathjax/es5"
    shutil.copytree(mathjax, directory / "extra/_static/mathjax")
    config = {
        "title": "Forestlab",
        "execute": {"timeout": 600},
        "only_build_toc_files": True,
        "sphinx": {
            "config": {
                "mathjax_path": "mathjax/tex-mml-chtml.js",
                "html_extra_path": ["extra"],
                "nb_execution_raise_on_error": True,
            }
        },
    }
    (directory / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def _create_notebook(course, page):
    """Has our page's text, and runs what our build runs: cells, claims and checks."""
    layout = json.loads(lay_out_page(course, page, simulated=False).notebook_json)
    steps = list(plan_steps(page))
    cells = []

    def add_hidden_steps(until_code=None):
        while steps and steps[0].code != until_code:
            hidden = {"tags": ["remove-cell"]}
            cells.append(v4.new_code_cell(steps.pop(0).code, metadata=hidden))

    for cell in nbformat.from_dict(layout["cells"]):
        if cell.cell_type == "code":
            add_hidden_steps(until_code=cell.source)
            del steps[0]
        cells.append(cell)
    add_hidden_steps()
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
