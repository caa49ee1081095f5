"""Help that names values as manuals do. Typer would show Python's types, such as <bool> and <list[Path]>."""

from typing import Any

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
