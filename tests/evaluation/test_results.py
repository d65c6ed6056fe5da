import json

import pytest

from bootstrap_tn.evaluation.gold import read_gold
from bootstrap_tn.evaluation.results import SpanResult, evaluate_normalizer, evaluate_output
from bootstrap_tn.languages.loading import load_language


@pytest.mark.parametrize(
    ("gold_line", "output", "expected_types"),
    [
        ("með {2|tveimur} börnum", "Með tveim börnum.", [""]),
        ("með {2|tveimur} börnum", "með tvö börnum", ["form"]),
        ("með {2|tveimur} börnum", "með öðrum börnum", ["kind"]),
        ("með {2|tveimur} börnum", "með þremur börnum", ["value"]),
        ("{120|hundrað og tuttugu} ár", "eitt hundrað tuttugu ár", [""]),
        ("{120|hundrað og tuttugu} ár", "tólf ár", ["value"]),
        ("{2.000|tvö þúsund} ár", "tvær milljónir ár", ["value"]),
        ("{2.000|tvö þúsund} ár", "tvö hundruð ár", ["value"]),
        ("{1,5|eitt komma fimm} ár", "fimmtán ár", ["value"]),
        ("vann {2-1|tvö eitt}", "vann tvö til eitt", ["kind"]),
        ("um {4|fjóra} {km|kílómetra}", "um fjórir kílómetrar", ["form", "form"]),
        ("{2|*} og {3|þrjú}", "hvað sem er og þrjú", [""]),
    ],
)
def test_error_types(write_gold, gold_line, output, expected_types):
    results = evaluate_output(read_gold([write_gold(gold_line)]), [output], load_language().speech)
    assert [result.error_type for result in results.span_results] == expected_types


def test_adjacent_errors_keep_their_predictions(write_gold, normalizer):
    results = evaluate_normalizer(normalizer, read_gold([write_gold("Hún kom {kl.|x} {5|y} í dag.")]))
    assert [result.predicted for result in results.span_results] == ["klukkan", "fimm"]


def test_span_result_reads_stored_field_order():
    stored = """["news-2", "news", 7, "með 2 börnum", 4, "2", "tvö", "tveimur", ["numbers"], "form",
        "cardinal", 0.6, true, "nom", "dat", [["tvö", 0.6, 0.7, null]]]"""
    result = SpanResult.from_row(json.loads(stored))
    assert (result.location, result.domain, result.start) == ("news-2:7", "news", 4)
    assert (result.predicted, result.expected, result.error_type) == ("tvö", "tveimur", "form")
    assert (result.predicted_form, result.expected_form) == ("nom", "dat")
    assert result.candidates[0].ngram_probability == 0.7
    assert json.loads(json.dumps(result)) == json.loads(stored)


def test_known_failures_do_not_increase(shared_directory, normalizer):
    sentences = read_gold([shared_directory / "gold" / "failing.gold"])
    results = evaluate_normalizer(normalizer, sentences).span_results
    assert len(results) > 45
    assert len({result.line for result in results if not result.is_correct}) <= 4


def test_reported_errors_do_not_regress(shared_directory, normalizer):
    sentences = read_gold([shared_directory / "gold" / "reported.gold"])
    results = evaluate_normalizer(normalizer, sentences).span_results
    assert results
    assert [result.written for result in results if not result.is_correct] == []
