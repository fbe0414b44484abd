"""Write docs/reference from the source: `python scripts/make_reference.py`.

A test fails if those pages are out of date, so every change to the public surface shows in them.
That surface is the names in `__all__` of the `PACKAGES`. Of a class, it is the fields, and the
methods, properties and attributes that have a docstring. tests/test_surface.py holds that every
other member is private, and that the built-in passes use nothing else.
"""

import argparse
import ast
import enum
import functools
import importlib
import inspect
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import looppm
from looppm import analyses, events, ir, loops, protocols, teach, testing
from looppm.analyses import dependence, scalar_evolution
from looppm.cli import COMMANDS, parser_of
from looppm.pipeline import catalog
from looppm.pipeline.registry import Registry

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
PACKAGES = [
    "looppm",
    "looppm.analyses",
    "looppm.analyses.costs",
    "looppm.analyses.dependence",
    "looppm.analyses.finishing",
    "looppm.analyses.loop_facts",
    "looppm.analyses.scalar_evolution",
    "looppm.checks",
    "looppm.bridges",
    "looppm.bridges.xdsl",
    "looppm.events",
    "looppm.fold",
    "looppm.graphs",
    "looppm.hosts",
    "looppm.hosts.xdsl",
    "looppm.interpreter",
    "looppm.ir",
    "looppm.ir.calls",
    "looppm.ir.cleanup",
    "looppm.ir.cloning",
    "looppm.ir.edges",
    "looppm.ir.library",
    "looppm.ir.opcodes",
    "looppm.ir.predicates",
    "looppm.llvm",
    "looppm.llvm.openmp",
    "looppm.loops",
    "looppm.observe",
    "looppm.protocols",
    "looppm.spirv",
    "looppm.teach",
    "looppm.testing",
    "looppm.transforms",
    "looppm.transforms.control_flow",
]
# Users receive these and never make one, so their constructors are free to change.
MADE_BY_LOOPPM = (
    *(looppm.AnalysisManager, looppm.OuterProxy, looppm.Context, looppm.Remarks),
    *(
        looppm.DefinedPass,
        looppm.Loop,
        looppm.LoopUpdater,
        looppm.CGSCCUpdater,
        analyses.Component,
        looppm.StandardAnalyses,
    ),
    *(analyses.Aliasing, dependence.Access, dependence.Dependence, dependence.Extent),
    *(analyses.Footprint, analyses.Search, ir.DataLayout, scalar_evolution.ExitCount),
    *(scalar_evolution.ScalarEvolution, scalar_evolution.BackedgeCount),
    *(scalar_evolution.Expression, scalar_evolution.Recurrence),
    *(events.Event, loops.ForestChange, loops.LoopCopy),
    *(ir.Module, ir.GlobalValue, ir.Argument, ir.Block, ir.DebugRecord, ir.Effects),
    *(ir.OpaqueConstant, teach.Explanation, teach.Comparison, teach.Exploration),
    *(teach.Outcome, teach.Parting, teach.Decision, teach.Effect),
    *(analyses.Address, analyses.ControlFlowGraph, analyses.GraphChange, analyses.Pointee),
    *(analyses.Term, analyses.Tree, dependence.Span, scalar_evolution.Algebra),
    *(ir.Offset, ir.PointerFacts, ir.Structure),
    *(testing.PassHandle, testing.AnalysisHandle),
)

_PROPERTIES = property | functools.cached_property


def prose(text: str) -> str:
    """`text` with its angle brackets made harmless, outside code."""
    parts = text.split("`")
    parts[::2] = [part.replace("<", "&lt;").replace("|", "&#124;") for part in parts[::2]]
    return "`".join(parts)


def one_line(text: str | None) -> str:
    """A docstring without its line breaks."""
    return prose(" ".join((text or "").split()))


def paragraphs(text: str | None) -> Iterator[str]:
    """A docstring as Markdown. Its lists stay lists, and its diagrams become code."""
    for paragraph in inspect.cleandoc(text or "").split("\n\n"):
        if paragraph.startswith(" "):
            yield f"```text\n{paragraph}\n```"
        else:
            yield prose(paragraph) if paragraph.startswith("- ") else one_line(paragraph)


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


@functools.cache
def statements_of(module: str) -> list[ast.stmt]:
    """The top-level statements of a module that has been imported."""
    return ast.parse(inspect.getsource(sys.modules[module])).body


def text_of(statement: ast.stmt | None) -> str:
    """The string, if `statement` is nothing but one."""
    match statement:
        case ast.Expr(value=ast.Constant(value=str(text))):
            return text
    return ""


def assignments(body: list[ast.stmt]) -> Iterator[tuple[str, str]]:
    """Each variable or attribute that `body` assigns, with the docstring after it or ""."""
    for statement, following in itertools.pairwise([*body, None]):
        match statement:
            case ast.FunctionDef(name="__init__"):
                yield from assignments(statement.body)
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target):
                yield ast.unparse(target).removeprefix("self."), text_of(following)


def own_members(owner: type) -> Iterator[tuple[str, str, str]]:
    """The name, parameters and docstring of each field and documented member that it defines."""
    source = next(
        s for s in statements_of(owner.__module__) if getattr(s, "name", "") == owner.__name__
    )
    is_record = hasattr(owner, "__dataclass_fields__") or hasattr(owner, "_fields")
    # A public constructor shows the fields already. Those of a pass are its workings.
    lists_fields = (
        is_record and issubclass(owner, MADE_BY_LOOPPM) and owner is not looppm.DefinedPass
    )
    for name, text in assignments(source.body):
        if text or lists_fields:
            yield name, "", text
    for name, member in vars(owner).items():
        member = inspect.unwrap(getattr(member, "__func__", member))
        if isinstance(member, _PROPERTIES) and member.__doc__:
            yield name, "", member.__doc__
        elif inspect.isfunction(member) and member.__doc__:
            yield name, signature(member), member.__doc__


def members(owner: type, public: list[object]) -> dict[str, tuple[str, str]]:
    """The parameters and docstring of each public member, with those of `hidden_bases`."""
    return {
        name: (parameters, text)
        for base in reversed([owner, *hidden_bases(owner, public)])
        for name, parameters, text in own_members(base)
        if not name.startswith("_")
    }


def hidden_bases(owner: type, public: list[object]) -> list[type]:
    """The classes of looppm that `owner` inherits from, up to the first that is public."""
    ours = (base for base in owner.__mro__[1:] if base.__module__.startswith("looppm."))
    return list(itertools.takewhile(lambda base: base not in public, ours))


def class_section(name: str, owner: type, public: list[object]) -> Iterator[str]:
    """The heading, docstring and members of a class."""
    has_constructor = inspect.isfunction(owner.__init__) or hasattr(owner, "_fields")
    is_abstract = owner is ir.LocalValue or getattr(owner, "_is_protocol", False)
    is_made_by_users = not is_abstract and not issubclass(owner, MADE_BY_LOOPPM)
    constructor = owner.__init__ if inspect.isfunction(owner.__init__) else owner
    yield f"### `{name}{signature(constructor) if has_constructor and is_made_by_users else ''}`"
    yield from paragraphs(owner.__doc__)
    if base := next((base for base in owner.__mro__[1:] if base in public), None):
        yield f"Extends `{base.__name__}`."
    yield member_list(owner, public)


def member_list(owner: type, public: list[object]) -> str:
    """A line for each public member."""
    return "\n".join(
        f"- `{name}{parameters}`: {one_line(text)}".removesuffix(": ")
        for name, (parameters, text) in members(owner, public).items()
    )


def section(package: str, name: str, subject: object, public: list[object]) -> Iterator[str]:
    """The section for one public name."""
    if isinstance(subject, enum.EnumMeta):
        values = ", ".join(f"`{each}`" for each in subject.__members__)
        yield from (f"### `{name}`", f"{one_line(subject.__doc__)} One of {values}.")
        yield member_list(subject, public)
    elif inspect.isclass(subject):
        yield from class_section(name, subject, public)
    elif inspect.isfunction(subject):
        yield from (f"### `{name}{signature(subject)}`", *paragraphs(subject.__doc__))
    elif isinstance(subject, looppm.Pass):
        yield from (f"### `{name}`", f"The pass [`{subject.name}`](passes.md#{subject.name}).")
    else:
        # A decorator or a constant, which is described where it is assigned.
        home = package if isinstance(subject, frozenset) else type(subject).__module__
        text = dict(assignments(statements_of(home))).get(name)
        yield f"### `{name}{signature(subject) if callable(subject) else ''}`"
        yield from paragraphs(text or subject.__doc__)


def exports(package: str) -> dict[str, object]:
    """What `__all__` lists, apart from other packages."""
    module = importlib.import_module(package)
    listed = {name: getattr(module, name) for name in module.__all__}
    return {name: subject for name, subject in listed.items() if not inspect.ismodule(subject)}


def public_objects() -> list[object]:
    """Everything that has a section."""
    return [subject for package in PACKAGES for subject in exports(package).values()]


def api() -> Iterator[str]:
    yield "# Python API"
    yield (
        "What this page lists is public, and stays compatible from one release to the next. So are "
        "the [built-in passes](passes.md) in `looppm.passes`. Anything else may change. A class "
        "that is shown without parentheses has no parameters for you to give. `help()` "
        "shows the types."
    )
    public = public_objects()
    seen = set()
    for package in PACKAGES:
        introduction = list(paragraphs(sys.modules[package].__doc__))
        # That of the opcodes is the table of their operands.
        yield from (f"## {package}", *introduction[: None if package.endswith(".opcodes") else 1])
        for name, subject in exports(package).items():
            if id(subject) not in seen:
                seen.add(id(subject))
                yield from section(package, name, subject, public)


def hosts_for(pass_: looppm.Pass) -> str:
    """Where a pass runs, as its `needs` say."""
    if protocols.SsaCore in pass_.needs:
        return "Runs on `looppm.ir` only."
    needed = " and ".join(f"`{protocol.__name__}`" for protocol in pass_.needs)
    return f"Runs on any host with {needed}." if needed else "Runs on any host."


def passes() -> Iterator[str]:
    yield "# Passes and analyses"
    yield (
        "`looppm passes NAME` prints the same descriptions. Each pass says what it needs of a "
        "[host](../hosts.md); `looppm.ir` is the IR that LLVM IR and SPIR-V are read into."
    )
    for heading, subjects in catalog.sections(Registry()).items():
        yield f"## {heading.capitalize()}"
        for subject in subjects:
            text = catalog.help_of(subject)
            yield f"### `{subject.name}`"
            yield f"```text\n{text}\n```" if subject.name.startswith("default") else prose(text)
            if isinstance(subject, looppm.Pass) and not subject.is_container:
                yield hosts_for(subject)
            options = (line.removeprefix("option ") for line in catalog.option_lines(subject))
            yield "\n".join(f"- `{usage}`" for usage in options)


def flag_line(action: argparse.Action) -> str:
    value = {None: f"={action.metavar}", "?": f"[={action.metavar}]"}.get(action.nargs, "")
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
