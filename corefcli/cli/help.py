"""Help that names values as manuals do. Typer would show Python's types, such as <bool> and <list[Path]>."""

from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

_NAMES = {"bool": "", "int": "N", "float": "X", "str": "TEXT", "path": "PATH", "list[path]": "PATH"}


def _name_values(command: Any, context: Any) -> None:
    for parameter in command.get_params(context):
        if hasattr(parameter, "display_type_rich"):  # earlier versions of Typer have plain names already
            shown = (parameter.display_type_rich(ctx=context) or "").strip("<>")
            name = "" if parameter.param_type_name == "argument" else _NAMES.get(shown.replace("Path", "path"), shown)
            parameter.display_type_rich = lambda ctx, name=name: name


class PlainCommand(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _name_values(self, ctx)
        super().format_help(ctx, formatter)


class PlainGroup(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        _name_values(self, ctx)
        super().format_help(ctx, formatter)


def option(
    flag: str, help: str, panel: str | None = None, metavar: str | None = None, default: str | bool = True
) -> Any:
    """`default` is shown in place of the real one. An unreadable path is left to the readers to report."""
    return typer.Option(
        flag,
        help=help,
        rich_help_panel=panel,
        metavar=metavar,
        show_default=default,
        case_sensitive=False,
        readable=False,
    )
