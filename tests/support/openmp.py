"""Running modules on the real OpenMP runtime."""

import functools

from support import tools


@functools.cache
def _runtime():
    return tools.find_library("omp")


def output_of(module, *overrides):
    """What the program prints, on as many threads as it asks for, however few cores there are."""
    settings = ("KMP_TEAMS_THREAD_LIMIT=8", "OMP_NUM_THREADS=2", "KMP_BLOCKTIME=0", *overrides)
    lli = (tools.find("lli-22"), "-O0", f"-load={_runtime()}", "-")
    process = tools.run("env", *settings, "timeout", 60, *lli, input=str(module))
    assert process.stderr == ""
    return process.stdout


def verify(module):
    """LLVM only warns of broken debug information, and then drops it."""
    assert tools.run("opt-22", "-passes=verify", "-disable-output", input=str(module)).stderr == ""
