"""The `sheets` group of commands."""

from ideameter.cli import sheets_augment, sheets_print, sheets_read, sheets_train
from ideameter.cli.options import Commands, add_group


def register(commands: Commands) -> None:
    group = add_group(commands, "sheets", "print and read paper answer sheets, and train on their drawings")
    for module in (sheets_print, sheets_read, sheets_augment, sheets_train):
        module.register(group)
