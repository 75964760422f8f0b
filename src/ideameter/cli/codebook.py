"""`ideameter codebook export`."""

import argparse

import ideameter
from ideameter.cli.options import Commands, add_command, add_group


def register(commands: Commands) -> None:
    group = add_group(commands, "codebook", "work with a run's concepts and categories")
    parser = add_command(group, "export", "write a run's codebook to Excel, for editing", _export)
    parser.add_argument("source", metavar="RUN", help="a run, or its norms folder")
    parser.add_argument("-o", "--output", metavar="FILE", required=True, help="a new .xlsx file")


def _export(arguments: argparse.Namespace) -> None:
    ideameter.Study.load(arguments.study)
    ideameter.export_codebook(arguments.source, arguments.output)
    print(f"Wrote {arguments.output}. Edit it, then give it to `ideameter score` with --codebook.")
