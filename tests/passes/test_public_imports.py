"""The built-in passes import only what a user's pass may."""

import ast
import importlib
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[2]
PUBLIC_MODULES = runpy.run_path(str(ROOT / "scripts" / "make_reference.py"))["PACKAGES"]
PUBLIC = {
    (name, id(getattr(module, name)))
    for module in map(importlib.import_module, [*PUBLIC_MODULES, "looppm.passes"])
    for name in module.__all__
}


def names_used(source):
    """Each (module, name) that `source` imports, or takes from a module that it imports."""
    nodes, modules = list(ast.walk(ast.parse(source))), {}
    for node in nodes:
        if isinstance(node, ast.Import):
            assert not any(alias.name.startswith("looppm") for alias in node.names), "use `from`"
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, "use an absolute import"
            for alias in node.names:
                yield node.module, alias.name
                if (module := f"{node.module}.{alias.name}") in PUBLIC_MODULES:
                    modules[alias.asname or alias.name] = module
    for node in nodes:
        match node:
            case ast.Attribute(value=ast.Name(id=owner), attr=name) if owner in modules:
                yield modules[owner], name


def private_names(source):
    return [
        f"{module}.{name}"
        for module, name in names_used(source)
        if module.startswith("looppm")
        and not module.startswith("looppm.passes")
        and f"{module}.{name}" not in PUBLIC_MODULES
        and (name, id(getattr(importlib.import_module(module), name, None))) not in PUBLIC
    ]


def test_the_passes_import_only_public_names():
    files = sorted((ROOT / "looppm" / "passes").rglob("*.py"))
    assert files
    found = {str(file.relative_to(ROOT)): private_names(file.read_text("utf-8")) for file in files}
    assert {file: names for file, names in found.items() if names} == {}


def test_private_names_are_noticed():
    source = "from looppm.ir import Block, opcodes, structure\nopcodes.SHIFTS | opcodes.CASTS"
    assert private_names(source) == ["looppm.ir.structure", "looppm.ir.opcodes.CASTS"]


def test_no_pass_has_to_tell_the_dialect_of_its_edits():
    files = sorted((ROOT / "looppm" / "passes").rglob("*.py"))
    assert files
    for file in files:
        nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        names = [node.attr for node in nodes if isinstance(node, ast.Attribute)]
        assert not [name for name in names if name.startswith("note_")], file
