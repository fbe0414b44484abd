"""Tiny: a whole compiler with its own syntax and IR, and looppm as its optimizer.

    python -m examples.tiny examples/tiny/samples/shade.tiny -passes='loop(licm,unswitch),dce'

Read it in this order:

- `ir`: the data, which knows nothing of looppm.
- `parser` and `interpreter`: from text to IR, and from IR to output.
- `host`: all that looppm needs to be told about the IR.
- `unswitch`: a loop pass of Tiny's own.
- `__main__`: the command line, with the one call of `looppm.run`.
"""
