"""Parses the command line and turns errors into exit statuses."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ideameter import __version__
from ideameter.records.errors import InputError, RunError, storage_failure

# Each module has `register(commands)`, and imports nothing heavy until its command runs.
_MODULES = (
    "score",
    "check",
    "report",
    "codebook",
    "ratings",
    "train",
    "evaluate",
    "sheets",
    "predict",
    "serve",
    "review",
)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ideameter",
        description="Score scientific-creativity tests: fluency, flexibility and originality.",
    )
    parser.add_argument("--version", action="version", version=f"ideameter {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _MODULES:
        import_module(f"ideameter.cli.{name}").register(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    log = logging.getLogger("ideameter")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        arguments.run(arguments)
    except InputError as error:
        print(f"ideameter: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("ideameter: interrupted. Repeat the command to continue.", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # The reader has gone, as with `| head`; without this, Python fails again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (RunError, OSError) as error:
        cause = storage_failure(error) if isinstance(error, OSError) else error
        print(f"ideameter: {cause} Repeat the command to continue.", file=sys.stderr)
        return 1
    return 0
