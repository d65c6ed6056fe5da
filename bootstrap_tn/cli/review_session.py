"""The terminal interface of `review`, in which one key judges one span."""

import sys
from contextlib import suppress

import click

from bootstrap_tn.evaluation.review import Review, ReviewItem

_KEY_HELP = "Enter accept · 2-9 pick · c correct · s skip · u undo · q quit"
_ACCEPT_KEYS = ("", "a", "y")  # Enter is read as the empty string
_QUIT_KEY = "q"
_CONTEXT_LENGTH = 300  # characters shown on each side of the span


def run_review_session(review: Review) -> None:
    """Prompt for judgments until the sample is exhausted or the user quits."""
    with suppress(KeyboardInterrupt, EOFError):
        while (index := review.get_next_index()) is not None:
            _print_item(review.items[index], review.format_summary())
            if not _prompt_for_action(review, index):
                break


def _remove_control_characters(text: str) -> str:
    """Replace them with spaces, so that a corpus cannot send escape sequences to the terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


def _print_item(item: ReviewItem, summary: str) -> None:
    sentence = _remove_control_characters(item.sentence)
    left_context = sentence[max(0, item.start - _CONTEXT_LENGTH) : item.start]
    highlighted_span = click.style(f"«{sentence[item.start : item.end]}»", bold=True, reverse=True)
    right_context = sentence[item.end : item.end + _CONTEXT_LENGTH]
    click.secho(f"\n{summary}\n", dim=True)
    click.echo(f"  {left_context}{highlighted_span}{right_context}\n")
    for rank, reading in enumerate(item.readings, 1):
        spoken = _remove_control_characters(reading.spoken)
        click.secho(f"  {rank}  {reading.confidence:4.0%}  {spoken}", bold=rank == 1)
    click.echo(f"\n{_KEY_HELP}")


def _read_key() -> str:
    """Read a key press from a terminal, or a line from a pipe. The end of a pipe quits."""
    key = click.getchar() if sys.stdin.isatty() else sys.stdin.readline() or _QUIT_KEY
    return key.lower().strip()


def _prompt_for_action(review: Review, index: int) -> bool:
    """Apply the next valid key to item `index`. Return False if the user quits."""
    item = review.items[index]
    readings_by_key = {str(rank): reading.spoken for rank, reading in enumerate(item.readings, 1)}
    readings_by_key |= dict.fromkeys(_ACCEPT_KEYS, item.predicted)
    while (key := _read_key()) != _QUIT_KEY:
        if key in readings_by_key:
            review.record_judgment(index, readings_by_key[key])
        elif key == "s":
            review.record_judgment(index, None)
        elif key == "u":
            review.undo_judgment()
        elif key == "c":
            _prompt_for_correction(review, index)
        else:
            click.echo(_KEY_HELP)
            continue
        return True
    return False


def _prompt_for_correction(review: Review, index: int) -> None:
    correction = " ".join(input("Correct reading (Enter alone cancels): ").split())
    if any(map(str.isdigit, correction)):
        click.echo("Write the number in words.")
    elif correction:
        review.record_judgment(index, correction)
