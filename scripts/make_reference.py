"""Write docs/reference from the source: `python scripts/make_reference.py`.

A test fails if those pages are out of date, so every change to the public surface shows in them.
A method that other modules of looppm need, but no user, has a docstring that starts "Internal:".
"""

import argparse
import enum
import functools
import importlib
import inspect
from collections.abc import Iterator
from pathlib import Path

from looppm.cli import COMMANDS, parser_of
from looppm.pipeline import catalog
from looppm.pipeline.registry import Registry

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
PACKAGES = [
    "looppm",
    "looppm.analyses",
    "looppm.analyses.dependence",
    "looppm.analyses.scalar_evolution",
    "looppm.events",
    "looppm.fold",
    "looppm.graphs",
    "looppm.hosts",
    "looppm.hosts.xdsl",
    "looppm.ir",
    "looppm.llvm",
    "looppm.llvm.openmp",
    "looppm.loops",
    "looppm.observe",
    "looppm.protocols",
    "looppm.spirv",
    "looppm.teach",
    "looppm.testing",
]
_PROPERTIES = property | functools.cached_property


def prose(text: str) -> str:
    """`text` with its angle brackets made harmless, outside code."""
    parts = text.split("`")
    parts[::2] = [part.replace("<", "&lt;").replace("|", "&#124;") for part in parts[::2]]
    return "`".join(parts)


def summary(subject: object) -> str:
    """The first paragraph of a docstring, as one line."""
    return prose(" ".join(inspect.cleandoc(subject.__doc__ or "").split("\n\n")[0].split()))


def signature(function: object) -> str:
    """Its parameters without their types, and with the defaults that can be written down."""

    def plain(parameter: inspect.Parameter) -> inspect.Parameter:
        default = parameter.default
        is_simple = default is parameter.empty or type(default) in (bool, int, float, str)
        shown = default if is_simple or default is None or default == () else ...
        return parameter.replace(annotation=parameter.empty, default=shown)

    parameters = inspect.signature(function).parameters.values()
    public = [plain(each) for each in parameters if each.name not in ("self", "cls")]
    return str(inspect.Signature(public)).replace("Ellipsis", "...")


def members(owner: type) -> Iterator[str]:
    """A line for each documented method and property that the class itself defines."""
    for name, member in vars(owner).items():
        member = getattr(member, "__func__", member)
        if name.startswith("_") or (member.__doc__ or "").startswith("Internal:"):
            continue
        if isinstance(member, _PROPERTIES) and member.__doc__:
            yield f"- `{name}`: {summary(member)}"
        elif inspect.isfunction(member) and member.__doc__:
            yield f"- `{name}{signature(member)}`: {summary(member)}"


def entry(name: str, subject: object) -> Iterator[str]:
    """The section for one public name."""
    if isinstance(subject, enum.EnumMeta):
        values = ", ".join(f"`{each}`" for each in subject.__members__)
        yield from (f"### `{name}`", f"{summary(subject)} One of {values}.")
    elif inspect.isclass(subject):
        is_made = inspect.isfunction(vars(subject).get("__init__")) or hasattr(subject, "_fields")
        has_parameters = is_made and not getattr(subject, "_is_protocol", False)
        yield f"### `{name}{signature(subject) if has_parameters else ''}`"
        yield from (summary(subject), "\n".join(members(subject)))
    elif inspect.isfunction(subject):
        yield from (f"### `{name}{signature(subject)}`", summary(subject))
    else:
        yield from (f"### `{name}`", summary(subject))


def api() -> Iterator[str]:
    yield "# Python API"
    yield (
        "These names are public, and stay compatible from one release to the next. So are the "
        "[built-in passes](passes.md) in `looppm.passes`. `help()` shows their types."
    )
    seen = set()
    for package in map(importlib.import_module, PACKAGES):
        yield from (f"## {package.__name__}", summary(package))
        for name in package.__all__:
            subject = getattr(package, name)
            if not inspect.ismodule(subject) and id(subject) not in seen:
                seen.add(id(subject))
                yield from entry(name, subject)


def passes() -> Iterator[str]:
    yield from ("# Passes and analyses", "`looppm passes NAME` prints the same.")
    for heading, subjects in catalog.sections(Registry()).items():
        yield f"## {heading.capitalize()}"
        for subject in subjects:
            text = catalog.help_of(subject)
            yield f"### `{subject.name}`"
            yield f"```text\n{text}\n```" if subject.name == "default" else prose(text)
            options = (line.removeprefix("option ") for line in catalog.option_lines(subject))
            yield "\n".join(f"- `{usage}`" for usage in options)


def flag_line(action: argparse.Action) -> str:
    value = {0: "", None: f"={action.metavar}", "?": f"[={action.metavar}]"}[action.nargs]
    names = ", ".join(f"`{name}{value}`" for name in action.option_strings)
    return f"- {names or f'`{action.metavar}`'}: {prose((action.help or '') % vars(action))}"


def flags() -> Iterator[str]:
    yield from ("# Flags", "`looppm COMMAND --help` prints the same.")
    for command in COMMANDS:
        parser = parser_of(command)
        yield from (f"## looppm {command}", prose(parser.description.split("\n\n")[0].strip()))
        yield "\n".join(flag_line(action) for action in parser._actions if action.dest != "help")


def pages() -> dict[Path, str]:
    """The text of each page."""
    notice = f"<!-- Written by scripts/{Path(__file__).name}. -->"
    return {
        FOLDER / f"{page.__name__}.md": "\n\n".join(filter(None, [notice, *page()])) + "\n"
        for page in (api, passes, flags)
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
