"""Mistakes that are rejected whenever a grammar is loaded."""
# ruff: noqa: E501

import pytest

from bootstrap_tn.errors import InputError
from bootstrap_tn.grammar.problems import GrammarError
from bootstrap_tn.languages.loading import create_language, find_language_directory

DATES = "rules/dates.toml"
NUMBERS = "rules/numbers.toml"


@pytest.mark.parametrize(
    ("file_name", "old", "new", "expected"),
    [
        (DATES, 'if = ["!unit_after"]', 'iff = ["!unit_after"]', "rules.day_and_month_with_slash, key iff: unknown key 'iff'; did you mean 'if'"),
        (DATES, '"!unit_after"', '"!unit_aftr"', "rules.day_and_month_with_slash, key if: unknown condition 'unit_aftr'"),
        (DATES, "competes = true", 'competes = "yes"', "rules.day_and_month_with_slash, key competes: Expected `bool`"),
        (DATES, "<digit:ordinal_phrase>", "<digit:ordinl_phrase>", "rules.padded_ordinal, key say: unknown transform 'ordinl_phrase'"),
        (DATES, "<digit:ordinal_phrase>", "<digits:ordinal_phrase>", "rules.padded_ordinal, key say: unknown group 'digits'"),
        (DATES, "<digit:ordinal_phrase>", "<digit:ordinal+femm>", "rules.padded_ordinal, key say: unknown feature value 'femm'"),
        (DATES, "<digit:ordinal_phrase>", "<digit:ordinal_phrase", "rules.padded_ordinal, key say: malformed placeholder"),
        (DATES, "<digit:ordinal_phrase>", "<digit:measure>", "rules.padded_ordinal, key say: <digit:measure> must pass the arguments (amount, units)"),
        (DATES, "<digit:ordinal_phrase>", "<digit:size_shape>", "rules.padded_ordinal, key say: 'size_shape' is private to numbers.toml"),
        (DATES, "where = { century", "where = { centry", "rules.season, key where: unknown group 'centry'"),
        (DATES, 'from = "first"', 'from = "frist"', "rules.season, key readings[0].increase: unknown group 'frist'"),
        (DATES, 'variant = "short_date"', 'variant = "short"', "rules.day_and_month_with_slash, key variant: unknown variant 'short'"),
        (DATES, 'semiotic_class = "date"', 'semiotic_class = "dtae"', "semiotic_class: unknown value 'dtae'; did you mean 'date'"),
        (DATES, 'say = "<digit:ordinal_phrase>"', "", "rules.padded_ordinal, key say: is required"),
        (DATES, 'gender = "masc"', 'gender = "male"', "subrules.day, key alternatives[0].features.gender: unknown value 'male'"),
        (DATES, "'$date_start(", "'$date_strat(", "rules.date_with_short_year, key pattern: unknown pattern, word list or word class 'date_strat'"),
        (DATES, 'description = "Year, month and day, which', '# "', "rules.iso_date, key description: is required"),
        (DATES, "[rules.iso_date]", "[rule.iso_date]", "key rule: unknown section 'rule'"),
        (DATES, "[rules.iso_date]", "[rules.season]", "invalid TOML"),
        (DATES, '"typed"', '"typo"', "word_lists.month_spelling, key written_column: unknown column of months.tsv 'typo'"),
        (DATES, "padded = { inside", "padded = { after = 'x', inside", "conditions.padded: give exactly one of"),
        (DATES, "field_gap = '", "field_gap = '$field_gap", "patterns.field_gap: refers to itself"),
        (DATES, '"say_as_year"]', '"say_as_year", "say_as_week"]', "shared, key subrules: unknown name 'say_as_week'"),
        (NUMBERS, "[subrules.label]", "[subrules.ordinal_phrase]", "subrules.ordinal_phrase: 'ordinal_phrase' is already defined by"),
        (NUMBERS, "decimal = {}", "clock = {}", "variants.clock: is already defined in another file"),
        ("language.toml", "extra_transducers", "transducers", "key transducers: unknown key"),
        ("language.toml", '"say_as_time"', '"say_as_tim"', "key say_as.time: unknown transform 'say_as_tim'"),
        ("features.tsv", "aliases\t", "names\t", "header, key aliases: is a required column"),
        ("months.tsv", "jan. jan\tjan", "jan. jan\tjan\textra", "line 3: 6 cells under 5 columns"),
    ],
)  # fmt: skip
def test_error_names_the_file_the_definition_and_the_key(grammar_copy, file_name, old, new, expected):
    grammar_copy.replace_text(file_name, old, new)
    with pytest.raises(GrammarError) as error:
        _ = create_language(grammar_copy.directory).grammar
    assert str(error.value).startswith(str(grammar_copy.directory / file_name))
    assert expected in str(error.value)


def test_private_subrules_of_one_name_do_not_replace_each_other(grammar_copy):
    grammar_copy.append_text(
        "rules/addresses.toml",
        """
        [subrules.operator]
        description = "A test."
        alternatives = [{ say = "ás" }]
        [rules.ace]
        description = "A test."
        pattern = 'A1'
        say = "<text:operator>"
        """,
    )
    tagger = create_language(grammar_copy.directory).default_tagger
    readings = [match.candidates.readings[0] for match in tagger.find_spans("A1 og 6*7=42")]
    assert readings[:3] == ["ás", "sex", "sinnum"]


def test_unknown_lemma_is_an_input_error_without_a_check(grammar_copy):
    grammar_copy.replace_text("rules/measures.toml", "{tomma}", "{tomxa}")
    with pytest.raises(InputError, match="no paradigm for 'tomxa'"):
        list(create_language(grammar_copy.directory).default_tagger.find_spans('Skjárinn er 27" á breidd'))


def test_grammars_variable_must_name_a_directory_of_languages(grammar_copy, monkeypatch):
    monkeypatch.setenv("BOOTSTRAP_TN_GRAMMARS", str(grammar_copy.directory))
    with pytest.raises(InputError, match="contains no NAME/"):
        find_language_directory("icelandic")
