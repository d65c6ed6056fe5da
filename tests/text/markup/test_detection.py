"""Selection of the markup by file suffix or by the start of the text."""

import json
from xml.etree import ElementTree

from support.commands import run_cli
from support.streams import feed_in_chunks

from bootstrap_tn import normalize


def test_ssml_prefix_selects_ssml_in_every_interface(normalizer):
    template = '<!-- 1 -->\n<speak version="1.1">\nmeð {}\n<emphasis>börnum</emphasis>\n</speak>\n'
    source = template.format(2)
    expected = template.format("tveimur")
    assert normalize(source) == expected
    assert run_cli("normalize", stdin=source) == expected
    assert feed_in_chunks(normalizer.stream(), source, [2]) == expected
    assert normalizer.normalize_ssml(source) == expected


def test_markdown_suffix_selects_markdown_for_every_output_format(tmp_path):
    path = tmp_path / "answer.md"
    path.write_text("# Svar\nÞar sátu **2** konur. Ein skrifaði \\<b> á blað.", "utf-8")
    assert run_cli("normalize", path) == "Svar.\nÞar sátu tvær konur. Ein skrifaði <b> á blað.\n"

    root = ElementTree.fromstring(run_cli("normalize", path, "--format", "ssml"))
    sentences = [element.text for element in root.iterfind(".//{*}s")]
    assert sentences == ["Svar.", "Þar sátu tvær konur.", "Ein skrifaði <b> á blað."]
    assert len(root.findall("{*}break")) == 2

    record = json.loads(run_cli("normalize", path, "--format", "jsonl"))
    assert record["spans"][0]["start"] == 18


def test_ssml_output_declares_utf8_encoding(tmp_path):
    template = '<?xml version="1.0" encoding="{}"?>\n<speak>Hún á {} hæðir.</speak>\n'
    path = tmp_path / "input.xml"
    path.write_bytes(template.format("ISO-8859-1", 3).encode("latin-1"))
    assert run_cli("normalize", path) == template.format("UTF-8", "þrjár")
