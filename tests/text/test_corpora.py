"""Corpus formats, compression and size limits."""

import gzip
import json
import zipfile
from compression import zstd

import pytest

from bootstrap_tn.errors import InputError
from bootstrap_tn.text.corpora import read_paragraphs

LINES = ["Þau áttu 3 kýr.", "Ærnar voru 42, flestar hvítar."]
TEXT = "\n".join(LINES)
TEI_TEMPLATE = (
    '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><p>Leyfi 4.0</p></teiHeader>'
    "<text><body><div>{}</div></body></text></TEI>"
)
ANNOTATED_BODY = (
    '<p><s><w>Þau</w><w>áttu</w><w>3</w><w join="right">kýr</w><pc>.</pc></s></p>'
    '<p><s><w>Ærnar</w><w>voru</w><w join="right">42</w><c>,</c>'
    '<w>flestar</w><w join="right">hvítar</w><c>.</c></s></p>'
)
CONTENT_BY_FILE_NAME = {
    "plain.txt": TEXT.encode(),
    "windows.txt": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "compressed.txt.gz": gzip.compress(TEXT.encode("utf-16")),
    "compressed.txt.zst": zstd.compress(TEXT.encode()),
    "gigaword.jsonl": json.dumps({"document": "\n\n".join(LINES), "metadata": {}}).encode(),
    "compressed.jsonl.gz": gzip.compress("\n".join(json.dumps({"text": line}) for line in LINES).encode()),
    "news.xml": TEI_TEMPLATE.format(f"<p>Þau áttu <hi>3</hi> kýr.</p><p>{LINES[1]}</p>").encode(),
    "parlamint.xml": TEI_TEMPLATE.format(f"<u><seg>{LINES[0]}</seg><seg>{LINES[1]}</seg></u>").encode(),
    "news.ana.xml": TEI_TEMPLATE.format(ANNOTATED_BODY).encode(),
}


@pytest.mark.parametrize("is_zipped", [False, True])
@pytest.mark.parametrize("file_name", CONTENT_BY_FILE_NAME)
def test_every_format_yields_the_same_paragraphs(tmp_path, file_name, is_zipped):
    content = CONTENT_BY_FILE_NAME[file_name]
    if is_zipped:
        with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(f"2019/{file_name}", content)
            archive.writestr("__MACOSX/._x.txt", b"\0\1")
    else:
        (tmp_path / file_name).write_bytes(content)
    assert [paragraph.strip() for paragraph in read_paragraphs([tmp_path])] == LINES


@pytest.mark.parametrize(
    ("file_name", "content", "message"),
    [
        ("a.jsonl", b'{"text": "a"}\n{"body": "b"}', "a.jsonl, line 2"),
        ("a.xml", b"<TEI><text>", "not well-formed"),
        ("a.xml", b"<TEI>" + b"<p>" * 300, "nest over"),
        ("a.xml", b'<!DOCTYPE a [<!ENTITY x "y">]><TEI>&x;</TEI>', "entities"),
        ("a.gz", gzip.compress(TEXT.encode())[:-9], "cannot be decompressed"),
        ("a.zip", b"plain", "cannot be decompressed"),
        ("a.gz", gzip.compress((b"a" * 999 + b"\n") * 60_000), "decompresses to over"),
        ("a.txt", b"a" * 16_000_001, "line 1: over"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_invalid_or_oversized_file_raises_input_error(tmp_path, file_name, content, message):
    path = tmp_path / file_name
    path.write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_paragraphs([path]))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("<p>um 4<lb/>600 hross<note>Sjá 7</note>9 vikum</p>", ["Sjá 7", "um 4", "600 hross 9 vikum"]),
        ('<p>hesta<lb break="no"/>menn<pb/>riðu</p>', ["hestamenn riðu"]),
        ("<ab>eitt</ab><list><item>tvö</item><item>þrjú</item></list>", ["eitt", "tvö", "þrjú"]),
        ("<u>Já.</u><s>Nei.</s><s>Jú.</s>", ["Já.", "Nei. Jú."]),
        ("<u><seg>Ég vil<vocal><desc>Hlátur.</desc></vocal>svara.</seg></u>", ["Ég vil svara."]),
        ("<p><choice><abbr>kr.</abbr><expan>krónur</expan></choice> <del>út</del></p>", ["kr."]),
        ("<p><name>Una</name>, <hi>S</hi>aga</p>", ["Una, Saga"]),
    ],
)
def test_tei_preserves_word_boundaries_and_spoken_text(tmp_path, body, expected):
    (tmp_path / "a.xml").write_text(TEI_TEMPLATE.format(body), "utf-8")
    assert list(read_paragraphs([tmp_path])) == expected


def test_file_without_text_is_skipped_with_warning(tmp_path, capsys):
    (tmp_path / "speakers.xml").write_text("<listPerson><person>Una</person></listPerson>")
    (tmp_path / "speech.xml").write_bytes(CONTENT_BY_FILE_NAME["parlamint.xml"])
    assert list(read_paragraphs([tmp_path])) == LINES
    assert "speakers.xml: no text" in capsys.readouterr().err
