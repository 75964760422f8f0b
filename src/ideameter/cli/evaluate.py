"""`ideameter evaluate`."""

import argparse

import ideameter
from ideameter.cli.options import Commands, add_command


def register(commands: Commands) -> None:
    parser = add_command(commands, "evaluate", "test a model against human scores or categories", _run)
    parser.add_argument("file", metavar="FILE", help="ideas with a score column, raw ratings, or categories")
    parser.add_argument("--model", required=True, metavar="MODEL", help="a folder from `train` or `tune`")
    parser.add_argument(
        "-o", "--output", required=True, metavar="DIR", help="the folder for predictions, metrics and report"
    )


def _run(arguments: argparse.Namespace) -> None:
    figures = ideameter.evaluate(arguments.file, arguments.model, arguments.output, study=arguments.study)
    if "macro_f1" in figures:
        print("Macro F1 = {macro_f1:.3f} and accuracy = {accuracy:.3f} on {n:,} ideas.".format(**figures))
        return
    if figures["r_low"] is not None:
        print(
            "r = {pearson_r:z.3f} (95% interval {r_low:z.3f} to {r_high:z.3f}) on {n:,} ideas.".format(
                **figures
            )
        )
    print(figures["verdict_text"])
    for flag in figures["flags"]:
        print(f"- {flag['message']}")
