"""Tiny: a whole compiler with its own syntax and IR, and looppm as its optimizer.

    python -m examples.tiny examples/tiny/samples/shade.tiny -passes=default

Read it in this order:

- `ir`: the data, which knows nothing of looppm.
- `parser` and `interpreter`: from text to IR, and from IR to output.
- `bridge`: what the instructions mean, which gives Tiny every pass.
- `host`: the IR as it stands, for passes written for it. Only those need it.
- `__main__`: the command line, with the one call of `looppm.run`.
"""
