"""Measures the abbreviation learner against the grammar's tables."""

from pathlib import Path

import click
from data_directory import SCRIPT_SETTINGS, add_data_option, read_domain_corpora

from bootstrap_tn.applications.abbreviations.corpus import tokenize_corpus
from bootstrap_tn.applications.abbreviations.proposals import CONFIDENCE_THRESHOLD, propose_readings
from bootstrap_tn.evaluation.statistics import Proportion
from bootstrap_tn.languages.language import Language
from bootstrap_tn.languages.loading import load_language


def find_table_readings(written: str, language: Language) -> set[str]:
    """Return every inflected form of every reading that the tables give for `written`."""
    stem = written.rstrip(".")
    rows = language.tables.get_rows("abbreviations") + language.tables.get_rows("units")
    templates = [row["spoken"] for row in rows if {stem, f"{stem}."} & set(row["written"].split())]
    inflection = language.inflection
    return {
        inflection.fill_slots(template, form).lower() for template in templates for form in inflection.forms
    }


@click.command(context_settings=SCRIPT_SETTINGS)
@add_data_option
def main(data_directory: Path) -> None:
    """Print the precision and recall of confident proposals. The learner never sees the tables."""
    language = load_language()
    corpus = tokenize_corpus(read_domain_corpora(data_directory), language.analyzer)
    is_correct = []
    for proposal in propose_readings(corpus, language.analyzer):
        if proposal.confidence < CONFIDENCE_THRESHOLD:
            continue
        if expected_readings := find_table_readings(proposal.written, language):
            is_correct.append(proposal.spoken.strip("{}") in expected_readings)
            verdict = "correct" if is_correct[-1] else "INCORRECT"
        else:
            verdict = "not in the tables"
        print(verdict, proposal.written, proposal.spoken, sep="\t")

    recurring_abbreviations = [
        abbreviation
        for abbreviation, token_indexes in corpus.occurrences.items()
        if len(token_indexes) > 1 and find_table_readings(abbreviation, language)
    ]
    recall = Proportion(sum(is_correct), len(recurring_abbreviations))
    print(f"precision of confident proposals: {Proportion.from_flags(is_correct)}")
    print(f"recall of the tables' abbreviations that occur twice or more: {recall}")


if __name__ == "__main__":
    main()
