"""The public surface: its types help, it has all that the passes use, and the rest is private."""

import ast
import importlib
import inspect
import pkgutil
import re
import runpy
from functools import cache

import pytest

from looppm import ir
from support import typed
from support.pages import EXAMPLE
from support.typed import ROOT

REFERENCE = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))
PUBLIC = REFERENCE["public_objects"]()
PUBLIC_CLASSES = [each for each in PUBLIC if inspect.isclass(each)]
PUBLIC_MODULES = [*REFERENCE["PACKAGES"], "looppm.passes"]
PUBLIC_NAMES = {
    (name, id(getattr(module, name)))
    for module in map(importlib.import_module, PUBLIC_MODULES)
    for name in module.__all__
}
RIGHT_AND_WRONG = (ROOT / "tests" / "support" / "right_and_wrong_types.py").read_text("utf-8")
CHEAT = """\
from typing import Any
from looppm import Loop, ir
from looppm.ir import opcodes, structure
from looppm.loops.worklist import Worklist

def cheat(loop: Loop, worklist: Worklist, untyped: Any) -> object:
    return [
        loop.header.terminator, untyped.successors, opcodes.SHIFTS,
        loop._own_blocks,
        worklist.pop(),
        untyped.discard,
        getattr(loop.forest, "_innermost"),
        ir.opcodes.CASTS,
    ]

def match(loop: Loop) -> None:
    match loop:
        case Loop(header=_, _forest=_): ...
"""


def hosts_of_the_manual():
    """For each class of the manual that answers a host's questions, a program that uses it."""
    for page in sorted((ROOT / "docs").rglob("*.md")):
        for code, _ in EXAMPLE.findall(page.read_text("utf-8")):
            for node in ast.parse(code).body:
                if isinstance(node, ast.ClassDef) and "def successors(" in ast.unparse(node):
                    use = f"looppm.run('', None, host={node.name}())"
                    yield f"import looppm\n{ast.unparse(node)}\n{use}\n"


@pytest.fixture(scope="module")
def checked():
    hosts = {f"manual{number}": text for number, text in enumerate(hosts_of_the_manual())}
    examples = {
        f"examples.{folder}.{file.stem}": file.read_text("utf-8")
        for folder in ("tiny", "passes")
        for file in (ROOT / "examples" / folder).glob("[!_]*.py")
    }
    return typed.check({"uses": RIGHT_AND_WRONG, "cheat": CHEAT, **hosts, **examples})


# Types


def test_mypy_rejects_exactly_the_wrong_uses(checked):
    rejected = re.findall(r"^uses\.py:(\d+): error", "\n".join(checked.errors), re.MULTILINE)
    lines = enumerate(RIGHT_AND_WRONG.splitlines(), start=1)
    assert set(map(int, rejected)) == {number for number, line in lines if line.endswith("# wrong")}


def test_mypy_accepts_the_hosts_of_the_manual(checked):
    assert {"manual0", "manual1"} <= checked.files.keys()
    assert [error for error in checked.errors if error.startswith("manual")] == []


def test_mypy_accepts_the_example_passes(checked):
    assert modules_in(checked, "examples.passes")
    assert [error for error in checked.errors if error.startswith("examples.passes")] == []


# What the passes use


@cache
def listed(owner):
    """The members of `owner` that the reference shows, under it or under a class it extends."""
    names = set()
    for base in (each for each in owner.__mro__ if each in PUBLIC_CLASSES):
        names |= REFERENCE["members"](base, PUBLIC).keys()
        for fields in ("_fields", "__dataclass_fields__", "__members__"):
            names |= {name for name in getattr(base, fields, ()) if not is_private(name)}
    return names


@cache
def host_members():
    protocols = filter(inspect.isclass, REFERENCE["exports"]("looppm.protocols").values())
    return set().union(*map(listed, protocols))


def is_private(name):
    is_of_named_tuples = name in ("_replace", "_asdict", "_fields", "_make")
    return name.startswith("_") and not name.endswith("__") and not is_of_named_tuples


def modules_in(checked, *packages):
    return [name for name in checked.files if is_inside(name, *packages)]


def is_inside(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def unlisted_members(checked, module, home):
    """What `module` touches of looppm's classes, apart from those in `home`, that no user may."""
    # Only a host, and what comes from a map of blocks and instructions to copies, may be untyped.
    of_untyped = host_members() | listed(ir.Function) | listed(ir.Block) | listed(ir.Instruction)
    if home == "looppm.llvm":  # A dialect's own pass also reads its `details`.
        of_untyped |= typed.members_in(checked, "looppm.llvm.details")
    for use in typed.uses_in(checked, module):
        if use.name.startswith("_") and not is_private(use.name):
            continue
        if use.definer is None:
            if use.name not in of_untyped:
                yield str(use)
        elif is_inside(use.definer, "looppm") and not is_inside(use.definer, home):
            classes = map(pkgutil.resolve_name, (use.receiver, use.definer))
            if not any(use.name in listed(each) for each in classes):
                yield str(use)


def object_at(path):
    module, _, name = path.rpartition(".")
    return getattr(importlib.import_module(module), name)


def imports_in(nodes):
    """The full path of each name that is imported from looppm, apart from its passes."""
    imported = {}
    for node in nodes:
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("looppm") for alias in node.names), "use `from`"
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "use an absolute import"
            if is_inside(node.module, "looppm") and not is_inside(node.module, "looppm.passes"):
                for alias in node.names:
                    imported[alias.asname or alias.name] = f"{node.module}.{alias.name}"
    return imported


def unlisted_names(source):
    """What `source` imports, takes from a module or matches in a pattern, that no user may."""
    nodes = list(ast.walk(ast.parse(source)))
    imported = imports_in(nodes)

    def path_of(node):
        first, dot, rest = ast.unparse(node).partition(".")
        return first in imported and re.fullmatch(r"[\w.]*", rest) and imported[first] + dot + rest

    paths = [*imported.values()]
    for node in nodes:
        if isinstance(node, ast.Attribute) and path_of(node.value) in PUBLIC_MODULES:
            paths.append(path_of(node))
        elif isinstance(node, ast.MatchClass) and (path := path_of(node.cls)):
            known = listed(object_at(path))
            yield from (f"{path}.{name}" for name in node.kwd_attrs if name not in known)
    for path in paths:
        name = path.rpartition(".")[2]
        if path not in PUBLIC_MODULES and (name, id(object_at(path))) not in PUBLIC_NAMES:
            yield path


@pytest.mark.parametrize(
    ("package", "home"),
    [
        ("looppm.passes", "looppm.passes"),
        ("examples.passes", "examples.passes"),
        ("looppm.loops.simplify", "looppm.loops.simplify"),
        ("looppm.loops.lcssa", "looppm.loops.lcssa"),
        ("looppm.llvm.openmp", "looppm.llvm"),
    ],
)
def test_the_passes_touch_only_members_of_the_reference(checked, package, home):
    modules = modules_in(checked, package)
    assert modules
    assert [use for module in modules for use in unlisted_members(checked, module, home)] == []


@pytest.mark.parametrize("folder", ["looppm", "examples"])
def test_the_passes_use_only_names_of_the_reference(folder):
    files = sorted((ROOT / folder / "passes").rglob("*.py"))
    assert files
    found = {file: list(unlisted_names(file.read_text("utf-8"))) for file in files}
    assert {str(file.relative_to(ROOT)): names for file, names in found.items() if names} == {}


def test_every_way_of_cheating_is_noticed(checked):
    assert sorted(unlisted_members(checked, "cheat", "cheat")) == [
        "cheat:10: Worklist.pop",
        "cheat:11: Any.discard",
        "cheat:12: LoopForest._innermost",
        "cheat:9: Loop._own_blocks",
    ]
    assert sorted(unlisted_names(CHEAT)) == [
        "looppm.Loop._forest",
        "looppm.ir.opcodes.CASTS",
        "looppm.ir.structure",
        "looppm.loops.worklist.Worklist",
    ]
    assert foreign_private_members(checked, "cheat") == [
        "cheat:9: Loop._own_blocks",
        "cheat:12: LoopForest._innermost",
    ]


def test_no_pass_has_to_tell_the_dialect_of_its_edits(checked):
    uses = [
        use for each in modules_in(checked, "looppm.passes") for use in typed.uses_in(checked, each)
    ]
    assert uses
    assert [str(use) for use in uses if use.name.startswith("note_")] == []


# Public or private


def package_of(name):
    return ".".join(name.split(".")[:2])


def foreign_private_members(checked, module):
    """The private members that `module` touches, though another package defines them."""
    found = []
    for use in typed.uses_in(checked, module):
        if not is_private(use.name):
            continue
        if use.definer is None:
            others = modules_in(checked, package_of(module))
            is_own = any(use.name in typed.members_in(checked, each) for each in others)
        else:
            is_own = package_of(use.definer) == package_of(module)
        if not is_own:
            found.append(str(use))
    return found


def test_a_private_member_is_used_only_in_its_package(checked):
    modules = modules_in(checked, "looppm")
    assert [use for module in modules for use in foreign_private_members(checked, module)] == []


def test_every_member_of_a_public_class_is_documented_or_private(checked):
    missing = set()
    for owner in PUBLIC_CLASSES:
        known = listed(owner)
        if hasattr(owner, "successors") and hasattr(owner, "functions"):
            known = known | host_members()  # The protocols document a host's methods.
        if "__call__" in dir(owner):
            known = known | {"needs_live_run"}  # docs/real-llvm.md has it, for every listener.
        for base in (owner, *REFERENCE["hidden_bases"](owner, PUBLIC)):
            names = typed.members_in(checked, base.__module__, base.__name__)
            missing |= {f"{base.__name__}.{name}" for name in names - known if name[0] != "_"}
    assert sorted(missing) == []


def test_nothing_is_called_internal():
    assert "Internal:" not in "".join(REFERENCE["api"]())
