"""Extends click's command-line syntax."""

import re
from collections import deque
from collections.abc import Collection
from typing import Any

import click

_END_OF_OPTIONS = "--"
# A hyphen starts an option, unless it is alone or starts a negative number or a phrase.
_OPTION_PATTERN = re.compile(r"-(?!\.?\d)[^ =]+(?:=.*)?", re.DOTALL)


class VariadicOption(click.Option):
    """An option of a `Command` that takes all the values up to the next option, as in `--gold *.gold`."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["multiple"] = True
        super().__init__(*args, **kwargs)


class Command(click.Command):
    """Also accepts `VariadicOption`s, unambiguous prefixes of long options, and arguments such as `-5`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, self._canonicalize_arguments(ctx, args))
        except click.UsageError as error:
            error.ctx = ctx  # click's parser omits it, and the message must name the command
            raise

    def _canonicalize_arguments(self, context: click.Context, arguments: list[str]) -> list[str]:
        """Return the options, each with its full name and one value, and then `--` and the positionals."""
        options = {
            name: parameter
            for parameter in self.get_params(context)
            if isinstance(parameter, click.Option)
            for name in parameter.opts
        }
        remaining = deque(arguments)
        option_arguments = []
        positionals = []
        while remaining:
            argument = remaining.popleft()
            if argument == _END_OF_OPTIONS:
                break
            if not _OPTION_PATTERN.fullmatch(argument):
                positionals.append(argument)
                continue
            prefix, separator, attached_value = argument.partition("=")
            name = _expand_option_name(prefix, options)
            option = options.get(name)
            if option is None or option.is_flag:
                option_arguments.append(name + separator + attached_value)
            else:
                for value in [attached_value] if separator else _pop_values(option, name, remaining):
                    option_arguments += [name, value]
        return [*option_arguments, _END_OF_OPTIONS, *positionals, *remaining]


def _expand_option_name(prefix: str, names: Collection[str]) -> str:
    """Return the only long option that starts with `prefix`, or else `prefix`."""
    matches = [name for name in names if name.startswith(prefix)]
    return matches[0] if prefix.startswith("--") and len(matches) == 1 else prefix


def _pop_values(option: click.Option, name: str, remaining: deque[str]) -> list[str]:
    values = []
    while remaining and not _OPTION_PATTERN.fullmatch(remaining[0]):
        values.append(remaining.popleft())
        if not isinstance(option, VariadicOption):
            break
    if not values:
        raise click.BadOptionUsage(name, f"Option {name!r} requires a value.")
    return values
