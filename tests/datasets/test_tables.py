import pandas as pd
import pytest

from forestlab import load_table
from forestlab.datasets import tables

PLAIN = "town,rain,count,code\nKöln,1.5,1200,007\nNone,-0.25,,012\n"
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")
EXPECTED = pd.DataFrame(
    {
        "town": ["Köln", "None"],
        "rain": [1.5, -0.25],
        "count": [1200, None],
        "code": ["007", "012"],
    }
)


@pytest.fixture
def load_text(tmp_path):
    def load(text, saved_as="utf-8", **options):
        file = tmp_path / "mes données.csv"
        file.write_bytes(text.encode(saved_as))
        return load_table(file, **options)

    return load


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (PLAIN, {}),
        (PLAIN.replace("ö", "o\u0308"), {}),
        ("\ufeff" + PLAIN.replace("\n", "\r\n"), {}),
        (PLAIN.replace(",", "\t"), {"saved_as": "utf-16", "encoding": "utf-16"}),
        (PLAIN.replace("1200", '"1,200"'), {}),
        (PLAIN.replace("\n", ",\n") + ",,,,\n\n", {}),
        ("Rain by town\n\n" + PLAIN, {}),
        ("Rain, by town\n" + PLAIN, {"header_line": 2}),
        (EUROPEAN, {"saved_as": "cp1252", "encoding": "cp1252"}),
        (EUROPEAN.replace("1200", "1.200"), {}),
        ("Rain;;;\n;;;\n" + EUROPEAN, {}),
        ("sep=;\n" + EUROPEAN, {}),
    ],
)
def test_saved_forms_give_the_same_table(load_text, text, options):
    assert load_text(text, **options).equals(EXPECTED)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (PLAIN, {"saved_as": "cp1252"}, 'encoding="cp1252"'),
        ("a,b\n1,2\n", {"saved_as": "utf-16-le"}, 'encoding="utf-16"'),
        ("a;b\nx;1.234\n", {}, "Line 2, column 'b'.*decimal="),
        ('a,b\nx,"1,234"\n', {}, "decimals or thousands"),
        ("a;b, kg\nx;1,5\n", {}, "separator=';'"),
        ("Rain, by town\n" + PLAIN, {}, "header_line="),
        ("Rain,2024,,\n" + PLAIN, {}, "empty name.*header_line="),
        (PLAIN + "Bonn,2\n", {}, "Line 4 has 2 values"),
        ('a,b\n1,"x\n2,y\n', {}, "Line 2 .*quotation marks"),
        ("a,a\n1,2\n", {}, "repeats the name 'a'"),
        ("a,b\n", {}, "no header with rows"),
        ("", {}, "Save it as CSV"),
        (PLAIN, {"decimal": ";"}, "decimal must be"),
    ],
)
def test_errors_name_the_cause_and_remedy(load_text, text, options, message):
    with pytest.raises(ValueError, match=message):
        load_text(text, **options)


@pytest.mark.parametrize(("decimal", "expected"), [(".", 1.234), (",", 1234)])
def test_decimal_resolves_an_ambiguous_number(load_text, decimal, expected):
    assert load_text("a;b\nx;1.234\n", decimal=decimal)["b"].item() == expected


def test_file_over_the_size_limit_is_refused(load_text, monkeypatch):
    monkeypatch.setattr(tables, "MAX_FILE_BYTES", 10)
    with pytest.raises(ValueError, match="over 10 bytes"):
        load_text(PLAIN)
