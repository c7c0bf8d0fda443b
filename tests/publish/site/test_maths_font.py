from forestlab.publish.site.maths_font import collect_symbols


def test_maths_font_gets_the_italics_that_browsers_draw():
    page = "<p>Ω</p><math><mi>h</mi><mi>η</mi><mi>K</mi><mo>&lt;</mo></math>"
    symbols = collect_symbols([page])
    assert set("ℎ𝜂𝐾<") <= set(symbols)
    assert "Ω" not in symbols
