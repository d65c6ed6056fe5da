"""Markdown, HTML, SSML and plain text, normalized whole and one character at a time."""

import pytest
from support.streams import feed_in_chunks

from bootstrap_tn import InputError

# Each case is a source and its expected output.
MARKDOWN_CASES = [
    ("Þar sátu **2** konur.", "Þar sátu tvær konur."),
    ("## Kafli 2\nHún á *3* kýr", "Kafli tvö.\nHún á þrjár kýr"),
    ("- 2 egg\n- 1 epli!\n\n3. salt", "tvö egg.\neitt epli!\nsalt."),
    (
        "Sjá [2 myndir](https://a.is/2 'x')[^1] og ![a](b.png) <https://b.is>.\n\n[^1]: Nóta 4.",
        "Sjá tvær myndir og.",
    ),
    (
        "| lið | mörk |\n|---|--:|\n| Valur | 12 |\n| 7 | 300 |",
        "lið, mörk.\nValur, tólf.\nsjö, þrjú hundruð.",
    ),
    ("Fyrst:\n```py\nx = 2\n```\nsvo `ls` 🎉 hér", "Fyrst:\nsvo ls hér"),
    ("Hún kom með 2\nbörnum &amp; hundi", "Hún kom með tveimur börnum og hundi"),
    (
        "Hér er $x^2$ fyrir $5 eða fyrir $6.",
        "Hér er x í öðru veldi fyrir fimm dollara eða fyrir sex dollara.",
    ),
    ("> Hún á <b>2</b> ær.\x1b[0m", "Hún á tvær ær."),
    ("Gerðu svo\n1. `ls -l` fyrst", "Gerðu svo\nls -l fyrst."),
    ("Svo `<b> er | hér` enn", "Svo <b> er | hér enn"),
    ("Eitt ` stakt\n# Svo `<b> er hér` enn", "Eitt stakt\nSvo <b> er hér enn."),
]
HTML_CASES = [
    ("<p>Þar sátu <b>2</b>&nbsp;konur.</p>", "Þar sátu tvær konur."),
    ("<head><title>7</title><style>p{}</style></head><h1>Rás 2</h1><script>f(2)</script>Já", "Rás tvö.\nJá"),
    ("<ul><li>2 egg<li>1 epli</ul><pre>x=2</pre>", "tvö egg.\neitt epli."),
    ("<table><tr><td>12<td>300<tr><td>a</td><td>b</td></table>", "tólf, þrjú hundruð.\na, b."),
    (
        'Stofan er 21 m<sup>2</sup> alls<sup><a href="#n">[3]</a></sup>.',
        "Stofan er tuttugu og einn fermetri alls.",
    ),
    ('<a href="/2">Hún</a> <span hidden>9</span>&aacute; &#50; ær', "Hún á tvær ær"),
]
SSML_CASES = [
    (
        "<speak>með 2 <emphasis>börnum</emphasis></speak>",
        "<speak>með tveimur <emphasis>börnum</emphasis></speak>",
    ),
    ('á <break time="2s"/>3. hæð<!-- 4 -->', 'á <break time="2s"/>þriðju hæð<!-- 4 -->'),
    ('númer 5<mark name="a"/>6', 'númer fimm<mark name="a"/> sex'),
    ('<say-as interpret-as="digits">112</say-as>', "einn einn tveir"),
    ('<say-as interpret-as="number_digit">70</say-as>', "sjö núll"),
    ('í <say-as interpret-as="ordinal">2</say-as> sæti', "í öðru sæti"),
    ('<say-as interpret-as="cardinal">1994</say-as> konur', "nítján hundruð níutíu og fjórar konur"),
    ('<say-as interpret-as="cardinal" format="feminine dative">1</say-as>', "einni"),
    ('<say-as interpret-as="ordinal" format="hk_þgf">2</say-as>', "öðru"),
    ('<say-as interpret-as="characters">RÚV</say-as>', "R Ú V"),
    ('<say-as interpret-as="expletive">ansans</say-as>', "bíb"),
    ('Verðið er <say-as interpret-as="currency">EUR5</say-as>.', "Verðið er fimm evrur."),
    ('<say-as interpret-as="unit" format="nominative">2 km</say-as>', "tveir kílómetrar"),
    *(
        (
            f'þann <say-as interpret-as="date" format="{style}">{text}</say-as>',
            "þann þriðja maí tvö þúsund og tuttugu",
        )
        for style, text in [
            ("mdy", "5/3/2020"),
            ("MDY", "5/3/2020"),
            ("yyyymmdd", "20200503"),
            ("mmddyyyy", "05032020"),
        ]
    ),
    ('<lang xml:lang="en-US">Top 40</lang> og 5', '<lang xml:lang="en-US">Top 40</lang> og fimm'),
    ('<sub alias="vatn &amp; ís">H2O</sub>', "vatn og ís"),
    ("<s>3 epli &lt;b&gt;</s>", "<s>þrjú epli &lt;b&gt;</s>"),
]
TEXT_CASES = [
    ("\x1b[32m3 epli\x1b[0m", "þrjú epli"),
    ("Hún kom með 2\nbörnum\n4", "Hún kom með tveimur\nbörnum\nfjórir"),
    ("Hún kom frá\n3 löndum.", "Hún kom frá\nþremur löndum."),
    ("Hún gekk 4\nkm í dag", "Hún gekk fjóra kílómetra\n í dag"),
]
CASES_BY_MARKUP = {"markdown": MARKDOWN_CASES, "html": HTML_CASES, "ssml": SSML_CASES, "text": TEXT_CASES}


@pytest.mark.parametrize(
    ("markup", "source", "expected"),
    [(markup, *case) for markup, cases in CASES_BY_MARKUP.items() for case in cases],
)
def test_normalize_stream_and_analyze_give_expected_output(normalizer, markup, source, expected):
    assert normalizer.normalize(source, markup=markup) == expected
    assert feed_in_chunks(normalizer.stream(markup=markup), source, [1]) == expected
    analysis = normalizer.analyze(source, markup=markup)
    assert analysis.text == expected
    for span in analysis.spans:
        assert expected[span.output_start : span.output_end] == span.spoken
        assert source[span.start : span.end] == span.written != ""


def test_span_offsets_index_the_markdown_source(normalizer):
    source = "[2](http://a.is/2/3) og **3** km &amp; 2"
    spans = normalizer.analyze(source, markup="markdown").spans
    assert [(span.start, span.written) for span in spans] == [
        (1, "2"),
        (26, "3** km"),
        (33, "&amp;"),
        (39, "2"),
    ]


@pytest.mark.parametrize(
    "document",
    ["<speak>2", "a & b", "<a>" * 300 + "</a>" * 300, '<!DOCTYPE a [<!ENTITY x "1">]><a>&x;</a>', "</root> "],
    ids=["unclosed tag", "bare ampersand", "deep nesting", "doctype", "unmatched end tag"],
)
def test_invalid_ssml_raises_error_with_line_number(normalizer, document):
    with pytest.raises(InputError, match="line 1"):
        normalizer.normalize_ssml(document)
