"""The entry point: finds a subcommand, and turns its errors into one line."""

import importlib
import sys

import click

from .notes import showing_warnings

# Each is the attribute `command` of the module with its name. They are imported on demand, because
# gensim and numba take a second to load.
COMMANDS = {
    "train": "Train word vectors on a corpus.",
    "run": "Run a gensim program, unchanged, with our trainer.",
    "experiment": "Try gensim and our trainer on your corpus and settings.",
    "compare": "Show what changes from one model to another.",
    "validate": "Check an implementation against gensim.",
    "nearest": "Show the nearest neighbours of words.",
    "explain": "Show where a word's vector comes from.",
    "sweep": "Compare n-gram ranges and bucket counts on a corpus.",
    "embed": "Turn texts into vectors.",
    "convert": "Convert a model to another format, or shrink it.",
    "evaluate": "Score a model on similarity and analogy sets.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return importlib.import_module(f"{__package__}.{cmd_name}").command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(
    cls=_Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="gensim-subword")
@click.pass_context
def commands(context: click.Context) -> None:
    """Fast subword embeddings for gensim."""
    if context.invoked_subcommand is None:
        click.echo(context.get_help())
    elif context.invoked_subcommand != "run":  # a program's warnings are its own
        context.with_resource(showing_warnings())


def run(arguments: list[str] | None = None) -> int:
    """Run a command line and return its exit status."""
    try:
        return commands.main(arguments, "gensim-subword", standalone_mode=False) or 0
    except click.Abort:
        return _fail("interrupted", 130)
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except KeyError as error:
        return _fail(str(error.args[0]), 1)
    except (ValueError, OSError, MemoryError, ImportError, ArithmeticError, RuntimeError) as error:
        return _fail(str(error) or type(error).__name__, 1)


def main() -> None:
    sys.exit(run())


def _fail(message: str, status: int) -> int:
    click.echo(f"error: {' '.join(message.split())}", err=True)
    return status
