"""The command-line syntax that `Command` adds to click's."""

import shlex

import click
import pytest

from bootstrap_tn.cli.parsing import Command, VariadicOption


@click.command(cls=Command)
@click.argument("words", nargs=-1)
@click.option("--gold", cls=VariadicOption)
@click.option("-o", "--output")
@click.option("--order")
@click.option("--raw", is_flag=True)
def example_command(**_):
    pass


def parse_command_line(command_line):
    """Return the parameters that were given."""
    context = example_command.make_context("example", shlex.split(command_line))
    return {name: value for name, value in context.params.items() if value}


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        ("x --gold a b c", {"words": ("x",), "gold": ("a", "b", "c")}),
        ("--gold a b --raw x", {"words": ("x",), "gold": ("a", "b"), "raw": True}),
        ("--gold a --gold b c", {"gold": ("a", "b", "c")}),
        ("--gold=a x", {"words": ("x",), "gold": ("a",)}),
        ("--gold a -- x --raw", {"words": ("x", "--raw"), "gold": ("a",)}),
        ("x -o a y", {"words": ("x", "y"), "output": "a"}),
        ("-oa", {"output": "a"}),
        ("-o=a", {"output": "a"}),
        ("- -o -", {"words": ("-",), "output": "-"}),
        ("'--output=a b=c'", {"output": "a b=c"}),
        ("--out a --r", {"output": "a", "raw": True}),
        ("hiti -5 stig", {"words": ("hiti", "-5", "stig")}),
        ("'- hiti 5 stig'", {"words": ("- hiti 5 stig",)}),
    ],
)
def test_valid_command_line(command_line, expected):
    assert parse_command_line(command_line) == expected


@pytest.mark.parametrize(
    "command_line", ["--gold", "--gold --raw", "-o --raw", "--o a", "--raw=1", "--unknown"]
)
def test_invalid_command_line_raises_usage_error(command_line):
    with pytest.raises(click.UsageError):
        parse_command_line(command_line)
