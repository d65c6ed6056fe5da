"""Mistakes that only `grammar check` finds."""
# ruff: noqa: E501

import pytest

from bootstrap_tn.grammar.problems import GrammarError
from bootstrap_tn.languages.validation import check_language

DATES = "rules/dates.toml"


def list_problems(grammar_copy):
    with pytest.raises(GrammarError) as error:
        check_language(grammar_copy.directory)
    return [str(problem).removeprefix(f"{grammar_copy.directory}/") for problem in error.value.problems]


@pytest.mark.parametrize(
    "edits",
    [
        pytest.param(
            [
                (DATES, "'0(?P<digit>[1-9])", "'0(?P<digit>[9-1])", "rules.padded_ordinal, key pattern: invalid regular expression"),
                ("rules/measures.toml", "{tomma}", "{tomxa}", "rules.inches, key say: no paradigm for 'tomxa'"),
                ("units.tsv", "{prómill}", "{prómixl}", "line 6, key spoken: no paradigm for 'prómixl'"),
                (DATES, "year_gap = '(?:", "year_gap = '(?:(", "patterns.year_gap: invalid regular expression"),
                ("language.toml", "'<' =", "'(<' =", "key formulas: invalid regular expression"),
                ("priors.tsv", "full\t4", "full\tfour", "line 4, key weight: 'four' is not a number"),
                ("abbreviations.tsv", "text_end\thonorific", "text_end\thonorfic", "line 125, key unit_class: unknown value"),
                ("units.tsv", "\tvariant\n", "\tvarient\n", "header: unknown column 'varient'"),
                ("abbreviations.tsv", "kosti\tany\ttext_end", "kosti\tani\ttext_end", "line 7, key context: unknown value 'ani'"),
                ("weekdays.tsv", "\tsentence_end", "\tsentence_ends", "line 3, key keep_period_if: unknown condition"),
            ],
            id="definitions",
        ),
        pytest.param(
            [
                ("rules/common.toml", '["plural"]', '["plurals"]', "conditions.plural_after, key word_classes: unknown word class"),
                ("language.toml", '["in_hundreds"]', '["in_hundreds", "in_dozens"]', "key extra_transducers: unknown transducer"),
            ],
            id="names in code",
        ),
        pytest.param(
            [
                (DATES, 'examples = ["Fundargerð', '# ["Fundargerð', "rules.padded_ordinal, key examples: add an example"),
                (DATES, "|nítjánda}", "|tuttugasta}", "rules.day_at_sentence_end, key examples[0]: the rule does not generate 'tuttugasta'"),
                (DATES, "{2016-02-09|", "{2016-13-09|", "rules.iso_date, key examples[0]: the rule does not match"),
                (DATES, "{80's|áttatíu}", "80's", "rules.english_decade, key examples[0]: mark a span"),
                (DATES, "[conditions]\n", "[conditions]\nspare = { after = 'x' }\n", "conditions.spare: is never used"),
                ("rules/numbers.toml", "{2|tveimur} hestum hey", "{007|núll núll sjö} hey", "rules.number, key examples[0]: '007' is taken by numbers.digit_string"),
                ("rules/symbols.toml", "6{*|sinnum}7", "6 {*|sinnum} 7", "rules.operator, key examples[0]: '*' has no trigger"),
                ("inverse.toml", "|3,6}", "|3,7}", "rules.decimal, key examples[0]: the rule does not generate '3,7'"),
            ],
            id="examples",
        ),
    ],
)  # fmt: skip
def test_every_error_is_reported_with_its_location(grammar_copy, edits):
    for file_name, old, new, _ in edits:
        grammar_copy.replace_text(file_name, old, new)
    problems = list_problems(grammar_copy)
    assert len(problems) == len(edits), problems
    for file_name, _, _, expected in edits:
        assert any(problem.startswith(f"{file_name}, {expected}") for problem in problems), problems


def test_unlisted_rule_file_is_reported(grammar_copy):
    grammar_copy.append_text("rules/extra.toml", "[patterns]")
    assert list_problems(grammar_copy) == ["language.toml, key rule_files: does not list rules/extra.toml"]


def test_missing_word_class_is_reported(grammar_copy):
    grammar_copy.replace_text("words.tsv", "\nany_masculine\t", "\nany_masculin\t")
    assert list_problems(grammar_copy) == ["words.tsv: the word class 'any_masculine' is required"]


def test_infinite_recursion_is_reported(grammar_copy):
    grammar_copy.replace_text(DATES, "<digit:ordinal_phrase>", "<digit:endless>")
    grammar_copy.append_text(DATES, '[subrules.endless]\ndescription = "A test."\nalternatives = [{ say = "<text:endless>" }]')  # fmt: skip
    (problem,) = list_problems(grammar_copy)
    assert "rules.padded_ordinal, key examples[0]: a subrule calls itself" in problem
