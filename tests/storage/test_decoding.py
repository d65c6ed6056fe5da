"""Encoding detection. It is tested through the corpus reader, whose files have no declared encoding."""

import pytest

from bootstrap_tn.errors import InputError
from bootstrap_tn.text.corpora import read_paragraphs


@pytest.mark.parametrize("encoding", ["cp1252", "mac-iceland", "utf-8"])
@pytest.mark.parametrize("ascii_line_count", [0, 40_000])
@pytest.mark.parametrize("text", ["Þau áttu 3 kýr.\nÆrnar voru 42, flestar hvítar.", "Hún ók 3 km á dag."])
def test_encoding_is_detected_after_any_ascii_prefix(tmp_path, encoding, ascii_line_count, text):
    (tmp_path / "a.txt").write_bytes(b"Allt er gott.\n" * ascii_line_count + text.encode(encoding))
    assert list(read_paragraphs([tmp_path]))[ascii_line_count:] == text.split("\n")


@pytest.mark.parametrize("invalid_byte", [b"\xf6", b"\x92", b"\xe1", b"\xa0"])
@pytest.mark.parametrize("valid_line_count", [1, 3, 30_000])
def test_invalid_byte_is_reported_with_line_number(tmp_path, invalid_byte, valid_line_count):
    valid_lines = "Hún á þrjá ketti.\n".encode() * valid_line_count
    (tmp_path / "a.txt").write_bytes(valid_lines + b"Einn k" + invalid_byte + b"ttur.")
    with pytest.raises(InputError, match=f"line {valid_line_count + 1}: not utf-8"):
        list(read_paragraphs([tmp_path]))
