"""Finding LLVM's programs, which systems install with or without a version in their names."""

import os
import re
import shutil
import subprocess
from pathlib import Path


def find_tool(name: str, preferred: int | None = None) -> str | None:
    """The path of the `preferred` version of a program on PATH, or else of the newest."""
    versions: dict[str, int] = {}
    for folder in os.get_exec_path():
        for candidate in sorted(Path(folder).glob(f"{name}-[0-9]*")):
            match = re.fullmatch(r"-(\d+)(\.\d+)*(\.exe)?", candidate.name.removeprefix(name))
            if match and shutil.which(candidate):
                versions[str(candidate.absolute())] = int(match[1])
    if plain := shutil.which(name):
        versions = {plain: version_of(plain) if versions else 0} | versions
    return max(
        versions, key=lambda path: (versions[path] == preferred, versions[path]), default=None
    )


def version_of(program: str) -> int:
    """The major version of LLVM that `program` belongs to, or 0 if it does not say."""
    try:
        process = subprocess.run(
            [program, "--version"], stdin=subprocess.DEVNULL, capture_output=True
        )
    except OSError:
        return 0
    match = re.search(rb"version (\d+)", process.stdout)
    return int(match[1]) if match else 0
