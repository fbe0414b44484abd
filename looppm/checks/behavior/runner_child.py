"""The child process of `runner`: compile a program with llvmlite, and become that program.

Its argument is a folder, which holds the job. Until the program starts, whatever it prints is an
error message. Then it prints "ready", and its standard streams are files in the folder.

It runs as a script and imports nothing of looppm, so that it starts quickly.
"""

import ctypes
import ctypes.util
import json
import math
import mmap
import os
import resource
import signal
import sys
import time
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm  # type: ignore[import-untyped]

LARGEST_OUTPUT = 64 << 20

# Generated code may call these without the IR saying so.
_IMPLICIT = ("m", "gcc_s", "atomic")
_LIBRARIES = (*_IMPLICIT, "stdc++", "omp", "c++")

# The counters, which threads share, and what a linker would add to an executable.
_SUPPORT = """
@looppm.counters = external global [0 x i64]
@__dso_handle = weak global ptr null

define void @looppm.count(i64 %block) {
  %counter = getelementptr i64, ptr @looppm.counters, i64 %block
  atomicrmw add ptr %counter, i64 1 monotonic
  ret void
}

define void @looppm.mark(i64 %block) {
  %counter = getelementptr i64, ptr @looppm.counters, i64 %block
  store atomic i64 1, ptr %counter monotonic, align 8
  ret void
}

declare i32 @__cxa_atexit(ptr, ptr, ptr)

define weak i32 @atexit(ptr %handler) {
  %status = call i32 @__cxa_atexit(ptr %handler, ptr null, ptr null)
  ret i32 %status
}
"""


def main(folder: Path) -> None:
    """Compile and run the program in `folder`."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    job = json.loads((folder / "job.json").read_text("utf-8"))
    try:
        module, *others = map(_read, job["modules"])
        for other in others:
            module.link_in(other)
    except RuntimeError as error:
        sys.exit(f"LLVM rejects it: {error}")
    with (folder / "counters").open("r+b") as file:
        counters = ctypes.c_uint64.from_buffer(mmap.mmap(file.fileno(), 0))
    llvm.add_symbol("looppm.counters", ctypes.addressof(counters))
    entry = module.get_function("main")
    entry.linkage = "external"
    is_void = str(entry.global_value_type).startswith("void")
    engine = _compile(module, job["optimize"], job["is_timed"])
    _limit(job["time_limit"])
    _hand_over(folder)
    _run(engine, is_void, ["program", *job["arguments"]], counters if job["is_timed"] else None)


def _read(text: str) -> Any:
    module = llvm.parse_assembly(text)
    module.verify()
    if module.triple and _processor(module.triple) != _processor(llvm.get_process_triple()):
        sys.exit(f"it is for {module.triple}, and this machine is {llvm.get_process_triple()}")
    for variable in module.global_variables:
        if " thread_local" in str(variable).partition(" global ")[0].partition(" constant ")[0]:
            sys.exit(f"@{variable.name} is thread-local, which llvmlite cannot link")
    return module


def _processor(triple: str) -> str:
    return triple.partition("-")[0].replace("arm64", "aarch64")


def _compile(module: Any, optimize: bool, is_timed: bool) -> Any:
    """Make machine code, and unless asked to, without an optimization that could hide a fault."""
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    llvm.initialize_native_asmparser()
    level = 2 if is_timed else 0  # Without register allocation, times would tell little.
    machine = llvm.Target.from_default_triple().create_target_machine(opt=level, jit=True)
    if optimize:
        _optimize(module, machine)
    support = llvm.parse_assembly(_SUPPORT)
    support.triple, support.data_layout = module.triple, module.data_layout
    module.link_in(support)
    passes = llvm.create_new_module_pass_manager()
    # Even at -O0 clang does this, so a library need not export its `alwaysinline` functions.
    passes.add_always_inliner_pass()
    passes.add_strip_dead_prototype_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.PipelineTuningOptions()))
    engine = llvm.create_mcjit_compiler(module, machine)
    _load_libraries(module)
    engine.finalize_object()
    return engine


def _optimize(module: Any, machine: Any) -> None:
    # Offsets are folded by the module's layout, and must be those that the machine code would use.
    module.data_layout = module.data_layout or str(machine.target_data)
    builder = llvm.create_pass_builder(machine, llvm.PipelineTuningOptions(speed_level=2))
    builder.getModulePassManager().run(module, builder)


def _load_libraries(module: Any) -> None:
    """Find a definition for all that `module` only declares. LLVM would leave a null pointer."""
    missing = [
        value.name
        for value in (*module.functions, *module.global_variables)
        if value.is_declaration
        and value.linkage != llvm.Linkage.external_weak
        and not value.name.startswith(("llvm.", "looppm."))
    ]
    for library in _LIBRARIES:
        if (missing or library in _IMPLICIT) and (path := ctypes.util.find_library(library)):
            ctypes.CDLL(path, ctypes.RTLD_GLOBAL)
        missing = [name for name in missing if not llvm.address_of_symbol(name.lstrip("\1"))]
    if missing:
        sys.exit(
            f"nothing defines {', '.join(missing)}. Define it in the module or, if it belongs to "
            "libstdc++, libc++ or libomp, install that library or add it to LD_LIBRARY_PATH."
        )


def _limit(time_limit: float) -> None:
    """Keep the program from filling the disk, and from spinning on if its parent is killed."""
    seconds = math.ceil(time.process_time() + (time_limit + 1) * (os.cpu_count() or 1))
    for kind, most in ((resource.RLIMIT_FSIZE, LARGEST_OUTPUT), (resource.RLIMIT_CPU, seconds)):
        _, hard = resource.getrlimit(kind)
        resource.setrlimit(kind, (most if hard < 0 else min(most, hard), hard))
    # Python ignores or catches these, where a C program would end.
    for number in (signal.SIGXFSZ, signal.SIGPIPE, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)


def _hand_over(folder: Path) -> None:
    with (folder / "stdin").open("rb") as stdin:
        os.dup2(stdin.fileno(), 0)
    with (folder / "stdout").open("wb") as stdout, (folder / "stderr").open("wb") as stderr:
        print("ready", flush=True)
        os.dup2(stdout.fileno(), 1)
        os.dup2(stderr.fileno(), 2)


def _run(engine: Any, is_void: bool, words: list[str], stopwatch: Any) -> None:
    """Do what C's start-up code does. `exit` does not return, and flushes the output."""
    libc = ctypes.CDLL(None)

    def finish() -> None:
        if stopwatch is not None:
            stopwatch.value = time.perf_counter_ns() - start
        engine.run_static_destructors()

    start = time.perf_counter_ns()  # A constructor may exit.
    finalizer = ctypes.CFUNCTYPE(None)(finish)
    libc["__cxa_atexit"](finalizer, None, None)
    engine.run_static_constructors()
    signature = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    arguments = (ctypes.c_char_p * (len(words) + 1))(*map(os.fsencode, words), None)
    environment = ctypes.c_void_p.in_dll(libc, "environ")
    entry = signature(engine.get_function_address("main"))
    start = time.perf_counter_ns()
    status = entry(len(words), arguments, environment)
    libc.exit(0 if is_void else status)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
