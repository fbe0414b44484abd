"""The pass that hands the module to LLVM's `opt`.

It writes the module, runs `opt` on the text, and reads the result. The module is touched only when
all of that has succeeded, so after an error it is as it was. If someone listens, `watching` gets
opt's account of the run, and `relay` turns that into events.
"""

import os
import sys
from typing import Any

from looppm.core.analysis_manager import AnalysisManager
from looppm.core.errors import HostError, InputError, PipelineError
from looppm.core.events import Listener, hears_relayed_runs
from looppm.core.level import Level
from looppm.core.passes import Pass
from looppm.core.preserved import PreservedAnalyses
from looppm.ir import Module
from looppm.llvm.dialect import LLVMDialect
from looppm.llvm.files import parse
from looppm.llvm.opt.program import Opt, OptError


class LLVMPass(Pass):
    """Have real LLVM run the pipeline inside, as in llvm(default<O2>) or llvm(loop-vectorize).

    `opt` is the program, by default the newest on PATH. To choose it for `llvm(...)` in pipeline
    text, give `passes=[LLVMPass(opt=...)]`. If LLVM changes the module, all its functions and
    globals are new objects afterward.
    """

    name = "llvm"
    level = Level.MODULE

    def __init__(self, pipeline: str = "", *, opt: str | os.PathLike[str] | None = None) -> None:
        self.pipeline = pipeline
        """What `opt` gets as `-passes=`."""
        self.opt = None if opt is None else os.fspath(opt)
        """The program that was chosen, if any."""

    def run(self, module: Any, analyses: AnalysisManager) -> PreservedAnalyses:
        if not self.pipeline:
            raise PipelineError("LLVMPass needs a pipeline, as in LLVMPass('default<O2>')")
        _require_llvm_ir(module)
        opt, before = Opt(self.opt), str(module)
        after, printed = opt.transform(before, self.pipeline)
        result = _read(after, opt)
        if printed and sys.stderr is not None:
            sys.stderr.write(printed)
        if listeners := list(filter(hears_relayed_runs, analyses.context.listeners)):
            self._relay(opt, before, listeners)
        if str(result) == before:
            return PreservedAnalyses.all()
        _replace_contents(module, result)
        return PreservedAnalyses.none()

    def _relay(self, opt: Opt, text: str, listeners: list[Listener]) -> None:
        # Most runs have no listener, and do not pay for importing these.
        from looppm.llvm.opt.log import UnclearLogError
        from looppm.llvm.opt.relay import Relay
        from looppm.llvm.opt.watching import watch

        try:
            run = watch(opt, text, self.pipeline)
            flags = "-print-pipeline-passes", "-disable-pipeline-verification"
            relay = Relay(run, opt.report("", self.pipeline, *flags))
        except UnclearLogError as error:
            raise OptError(
                f"cannot follow the run of {opt.name} (LLVM {opt.version}), because {error}. "
                "Choose another opt with -opt=PROGRAM, or run the pipeline without watching it"
            ) from error
        relay.play(listeners)

    def __str__(self) -> str:
        return f"llvm({self.pipeline})"


def _require_llvm_ir(module: Any) -> None:
    owner = module.dialect if isinstance(module, Module) else module
    if not isinstance(owner, LLVMDialect):
        raise HostError(
            f"llvm(...) runs only on LLVM IR, and this is {_name_of_ir(owner)}; "
            "use looppm's own passes, which `looppm passes` lists"
        )


def _name_of_ir(owner: Any) -> str:
    package = type(owner).__module__
    known = {"looppm.spirv": "SPIR-V", "looppm.bridges": "an IR behind a bridge", "xdsl": "xDSL"}
    names = (name for prefix, name in known.items() if package.startswith(prefix))
    return next(names, f"a {type(owner).__name__}")


def _read(text: str, opt: Opt) -> Module:
    try:
        result = parse(text, f"<output of {opt.name}>")
    except InputError as error:
        raise OptError(
            f"cannot read what {opt.name} wrote, so the module is as it was; "
            f"choose another version of LLVM with -opt=PROGRAM\n{error}"
        ) from error
    # opt names a module that has no name after the stream that it came from.
    header = result.details.header
    header[:] = [line for line in header if line != 'source_filename = "<stdin>"']
    return result


def _replace_contents(module: Module, source: Module) -> None:
    """Move all that `source` has into `module`, which the caller of the pipeline holds."""
    for value in (*module.functions.values(), *module.globals.values()):
        value.parent = None
    module.functions.clear()
    module.globals.clear()
    module.dialect = LLVMDialect(source.details, module)
    for function in source.functions.values():
        function.parent = function.module = module
        function.dialect = module.dialect
    for value in (*source.functions.values(), *source.globals.values()):
        module.add_global(value)
