import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support.pages import EXAMPLE

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """A wheel built from a copy of the source, so that the checkout stays clean."""
    copy = tmp_path_factory.mktemp("source")
    for name in ("looppm", "analyses"):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, copy / name, symlinks=True, ignore=ignored)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation"]
    subprocess.run(command, cwd=copy, check=True, capture_output=True)
    return next((copy / "dist").glob("*.whl"))


def test_the_wheel_holds_every_file_and_one_top_level_package(wheel):
    expected = {
        f"{package}/{path.relative_to(ROOT / folder).as_posix()}"
        for folder, package in (("looppm", "looppm"), ("analyses", "looppm/analyses"))
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    names = zipfile.ZipFile(wheel).namelist()
    assert {name for name in names if ".dist-info/" not in name} == expected


def test_importing_looppm_loads_no_large_library():
    code = "import sys, looppm; looppm.run; print(*sys.modules)"
    process = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    loaded = process.stdout.split()
    assert "looppm" in loaded
    assert not {"networkx", "rich", "looppm.llvm", "looppm.passes"}.intersection(loaded)


@pytest.mark.parametrize("tutorial", ["first-loop-pass", "your-compiler"])
def test_tutorials_run_from_the_wheel_beside_a_users_own_analyses_module(wheel, tutorial, tmp_path):
    site, folder = tmp_path / "site", tmp_path / "project"
    install = [
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-deps",
        "--no-index",
        "--target",
        site,
        wheel,
    ]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    examples = EXAMPLE.findall((ROOT / "docs/tutorials" / f"{tutorial}.md").read_text())
    shutil.copytree(ROOT / "examples/tiny", folder / "examples/tiny")
    (folder / "analyses.py").write_text("OWNER = 'the user'")
    checks = f"""
import analyses, looppm
assert analyses.OWNER == 'the user'
assert looppm.analyses.__file__.startswith({str(site)!r})
"""
    (folder / "tutorial.py").write_text("".join(code for code, _ in examples) + checks)
    process = subprocess.run(
        [sys.executable, "tutorial.py"],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr
    expected = [line for _, text in examples for line in text.splitlines()]
    assert set(expected) <= {*process.stdout.splitlines(), *process.stderr.splitlines()}
