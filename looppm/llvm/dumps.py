"""Text that compilers print around IR or in place of it, and that people take for a module.

This is asked only about a text that could not be read, to say why.
"""

_IR_DUMP = ("*** IR Dump ", "; *** IR Dump ", "// *** IR Dump ", "# *** IR Dump ")
_TRACE = (
    *("Running pass: ", "Running analysis: ", "Invalidating analysis: ", "Skipping pass: "),
    *("BISECT: ", "Printing analysis ", "Loop info for function ", "Loop at depth "),
)
_MODULE_HEADER = ("; ModuleID", "source_filename", "target ")
_OUTSIDE_FUNCTIONS = (*_MODULE_HEADER, "declare ", "attributes ", "@", "!")


def diagnosis(text: str) -> str | None:
    """What `text` is and what to give instead, if it is a log or a piece of a function."""
    lines = text.splitlines()
    dumps = _count(lines, _IR_DUMP)
    if dumps > 1 or _count(lines, _TRACE) or (dumps and not _count(lines, _MODULE_HEADER)):
        return (
            "this looks like a log of opt, not a module; give what opt -S -o FILE writes, "
            "or a single dump that was made with -print-module-scope"
        )
    if _count(lines, (";; Function ",)):
        return "this looks like a dump of GCC; add -graph to the -fdump flag, and give its DOT"
    if "; preds = " in text and not _count(lines, ("define ", *_OUTSIDE_FUNCTIONS)):
        return "this looks like a dump of some blocks, not a module; give the whole module"
    return None


def has_only_functions(text: str) -> bool:
    """Whether `text` lacks all that a module has besides the definitions of functions."""
    return not _count(text.splitlines(), _OUTSIDE_FUNCTIONS)


def _count(lines: list[str], prefixes: tuple[str, ...]) -> int:
    return len([line for line in lines if line.lstrip().startswith(prefixes)])
