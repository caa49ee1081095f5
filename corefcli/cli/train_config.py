"""`train`'s options as a TOML file: the one that `--config` reads, and the one that each run writes."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import Any

import tomli_w
import typer

from corefcli import __version__
from corefcli.errors import InputError, first_line
from corefcli.files.lines import BOM, read_fragments
from corefcli.files.output import replace_file
from corefcli.training.data.datasets import split_name

_OF_ONE_START = ("config", "out", "resume", "overwrite")
_DATA = ("data", "dev", "partial", "unlabelled")
_FOLDERS = ("init", "teacher", "name")


def _options_by_key(context: typer.Context) -> dict[str, Any]:
    return {option.opts[0].removeprefix("--"): option for option in context.command.params}


def read_config_file(context: typer.Context, path: Path) -> None:
    """Its values become the options' defaults, so the command line overrides them."""
    text = "".join(read_fragments(path, "utf-8")).removeprefix(BOM)
    try:
        given = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            str(path), None, f'not TOML ({first_line(error)}); write lines such as recipe = "large"'
        ) from None
    options = _options_by_key(context)
    del options["config"]
    defaults: dict[str, Any] = {}
    for written, value in given.items():
        found = re.search(rf"^\W*{re.escape(written)}\b", text, re.MULTILINE)
        place = str(path), text.count("\n", 0, found.end()) + 1 if found else None
        key = written.lower().replace("_", "-").lstrip("-")
        if isinstance(value, dict):
            raise InputError(*place, f"[{written}] is a table; remove this line, as the options stand by themselves")
        if key not in options:
            near = "".join(f"try {each}, or " for each in difflib.get_close_matches(key, options, 1))
            raise InputError(*place, f"train has no option --{key}; {near}see corefcli train --help")
        option = options[key]
        if option.name in defaults or (isinstance(value, list) and not option.multiple):
            raise InputError(*place, f"{key} takes one value; remove the others")
        typed = [str(each) for each in (value if isinstance(value, list) else [value])]
        defaults[option.name] = typed if option.multiple else typed[0]
        try:
            option.process_value(context, defaults[option.name])
        except typer.BadParameter as error:
            raise InputError(
                *place, f"{key} cannot be {value!r} ({first_line(error)}); see corefcli train --help"
            ) from None
    context.default_map = defaults


def write_config_file(context: typer.Context, values: Mapping[str, Any], path: Path) -> None:
    """`values` are by the names of the parameters. Paths are made absolute, so that the file works from anywhere."""
    table = {}
    for key, option in _options_by_key(context).items():
        if key in _OF_ONE_START or (value := values.get(option.name)) in (None, (), []):
            continue
        if key in _DATA:
            value = [f"{name}=" * bool(name) + os.path.abspath(own) for name, own in map(split_name, value)]  # noqa: PTH100
        elif option.name in _FOLDERS and Path(value).is_dir():
            value = str(Path(value).resolve())
        table[key] = value.value if isinstance(value, Enum) else value
    heading = f"# This run of corefcli {__version__} is repeated by: corefcli train --config {path.name} --out DIR\n"
    replace_file(path, (heading + tomli_w.dumps(table)).encode(errors="replace"))
