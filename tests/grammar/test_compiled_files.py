"""Compiled files agree with their sources, are used when current, and are never used when stale."""

import random
import shutil
import subprocess
import sys

import pytest
from marisa_trie import BytesTrie
from support.commands import ROOT_DIRECTORY

from bootstrap_tn.grammar.precomputed import write_precomputed_table
from bootstrap_tn.languages.icelandic.word import Word, encode_word_record
from bootstrap_tn.languages.loading import create_language, load_language


def sample_keys(table):
    return random.Random(1).sample(table.list_keys(), 3000)


def test_precomputed_analyses_equal_computed_ones():
    analyzer = load_language().analyzer
    for word in sample_keys(analyzer.precomputed):
        expected = encode_word_record(word, analyzer.compute_analysis(word))
        assert (
            analyzer.precomputed.get(word)
            == encode_word_record(word, analyzer.analyze_word(word))
            == expected
        )


def test_precomputed_number_names_equal_computed_ones():
    verbalizer = load_language().number_verbalizer
    for key in sample_keys(verbalizer.precomputed):
        assert verbalizer.precomputed.get(key) is not None
        assert verbalizer.verbalize(*key.split()) == verbalizer.compute_template(*key.split())


def replace_contents(path, key, value):
    """Keep the table's checksum, so that it is not stale."""
    (checksum,) = BytesTrie().load(str(path))[" "]
    write_precomputed_table(path, int(checksum), [(key, value)])


def test_precomputed_values_are_not_computed_again(grammar_copy):
    record = encode_word_record("hestum", Word("noun", lemma="kona"))
    replace_contents(grammar_copy.directory / "frequent.marisa", "hestum", record)
    replace_contents(grammar_copy.directory / "numbers.marisa", "cardinal 7", "geymt")
    language = create_language(grammar_copy.directory)
    assert [language.number_verbalizer.verbalize("cardinal", digit) for digit in "78"] == ["geymt", "átta"]
    assert [language.analyzer.get_lemma(word) for word in ("hestum", "köttum")] == ["kona", "köttur"]


def test_stale_analyses_are_ignored_with_a_warning(grammar_copy, capsys):
    assert create_language(grammar_copy.directory).analyzer.has_word_class("hestum", "noun")
    assert capsys.readouterr().err == ""
    grammar_copy.replace_text("words.tsv", "\npreposition\t", "\npreposition\thestum ")
    language = create_language(grammar_copy.directory)
    assert language.analyzer.has_word_class("hestum", "preposition")
    assert "frequent.marisa is stale" in capsys.readouterr().err
    assert language.analyzer.has_stale_analyses()


def test_stale_number_names_are_ignored_with_a_warning(grammar_copy, capsys):
    grammar_copy.replace_text("numbers.tsv", "\tsautján\t", "\tseytján\t")
    assert create_language(grammar_copy.directory).number_verbalizer.verbalize("cardinal", "17") == "seytján"
    assert "numbers.far is stale" in capsys.readouterr().err


def test_edited_pattern_gets_a_new_prefix_filter(grammar_copy):
    grammar_copy.replace_text("rules/symbols.toml", r"'#(?=\d)'", r"'(?:#|Nº)(?=\d)'")
    match, _ = create_language(grammar_copy.directory).default_tagger.find_spans("Pöntun Nº18")
    assert match.candidates.readings == ["númer"]


def test_truncated_table_is_stale(grammar_copy):
    path = grammar_copy.directory / "frequent.marisa"
    path.write_bytes(path.read_bytes()[:100])
    analyzer = create_language(grammar_copy.directory).analyzer
    assert analyzer.get_lemma("köttum") == "köttur"
    assert analyzer.has_stale_analyses()


@pytest.mark.parametrize(
    ("module_path", "file_name"),
    [
        ("languages/icelandic/transducers.py", "numbers.far"),
        ("languages/icelandic/analyzer.py", "frequent.marisa"),
        ("grammar/prefix_analysis.py", "prefixes.marisa"),
    ],
)
def test_editing_the_code_that_builds_a_file_makes_it_stale(tmp_path, monkeypatch, module_path, file_name):
    for name in ("bootstrap_tn", "grammars"):
        shutil.copytree(ROOT_DIRECTORY / name, tmp_path / name)
    with (tmp_path / "bootstrap_tn" / module_path).open("a") as module:
        module.write("EDITED = True\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    script = "from bootstrap_tn.languages.loading import load_language; language = load_language(); language.default_tagger; language.analyzer.get_lemma('hestum')"  # noqa: E501
    result = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True)
    (warning,) = result.stderr.splitlines()
    assert f"{file_name} is stale" in warning
