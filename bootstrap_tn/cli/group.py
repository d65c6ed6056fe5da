"""The list of subcommands. The command `NAME` is `run_NAME` in the module `NAME` of this package."""

from importlib import import_module
from typing import NamedTuple

import click

from bootstrap_tn.version import __version__

PROGRAM_NAME = "bootstrap-tn"


class CommandSpec(NamedTuple):
    name: str
    summary: str
    example_arguments: str

    @property
    def example(self) -> str:
        return f"{PROGRAM_NAME} {self.name} {self.example_arguments}"


_COMMANDS_BY_HEADING = {
    "Normalization": [
        CommandSpec(
            "normalize", "Write numbers, units and abbreviations as words.", "news.txt --output spoken.txt"
        ),
        CommandSpec(
            "explain", "Show each span's candidates and their probabilities.", '"Hún kom með 2 börnum"'
        ),
    ],
    "Training": [
        CommandSpec(
            "seed", "Build a seed model from spelled-out numbers.", "--text corpus/ --output my-seed"
        ),
        CommandSpec("bootstrap", "Run a self-training experiment.", "quickstart"),
        CommandSpec("dashboard", "Serve the MLflow UI on loopback.", "--port 5000"),
        CommandSpec(
            "abbreviations",
            "Propose readings for a corpus's abbreviations.",
            "corpus/ --output proposals.tsv",
        ),
    ],
    "Evaluation": [
        CommandSpec("evaluate", "Measure the error rate on gold files.", "news.gold --errors"),
        CommandSpec(
            "compare",
            "Test whether two models or outputs differ.",
            "runs/a/champion runs/b/champion --gold news.gold",
        ),
        CommandSpec("review", "Estimate the error rate by judging a sample.", "corpus/ --export judged.gold"),
    ],
    "Historical text": [
        CommandSpec("modernize", "Convert historical spelling to modern.", "saga.txt --output modern.txt"),
        CommandSpec(
            "modernize-train", "Train a modernization model on word pairs.", "pairs.tsv --output my-model"
        ),
    ],
    "Speech recognition": [
        CommandSpec(
            "asr-lm",
            "Build a spoken-form n-gram model from several corpora.",
            "news.txt talk.txt --output asr",
        ),
        CommandSpec("denormalize", "Write a transcript's number words as digits.", "transcript.txt"),
    ],
    "Grammar maintenance": [
        CommandSpec("grammar", "Check a grammar, or build its compiled files.", "check"),
    ],
}
COMMANDS = {spec.name: spec for specs in _COMMANDS_BY_HEADING.values() for spec in specs}


class _LazyGroup(click.Group):
    """Imports only the module of the command that runs, to keep start-up short."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        spec = COMMANDS.get(cmd_name)
        if spec is None:
            return None
        module_name = spec.name.replace("-", "_")
        command: click.Command = getattr(import_module(f"{__package__}.{module_name}"), f"run_{module_name}")
        command.name = spec.name
        command.help = f"{spec.summary}\n\n\b\n{spec.example}"  # `\b` stops click from wrapping the example
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        name_width = max(map(len, COMMANDS))
        for heading, specs in _COMMANDS_BY_HEADING.items():
            with formatter.section(heading):
                for spec in specs:
                    formatter.write(f"  {spec.name:{name_width}}  {spec.summary}\n")
                    formatter.write(f"  {'':{name_width}}    {spec.example}\n")


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(__version__, message="%(version)s")
def root_group() -> None:
    """An Icelandic text normalizer for speech."""
