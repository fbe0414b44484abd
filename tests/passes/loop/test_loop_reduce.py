"""loop-reduce on small loops that wrap around, each run on all its arguments before and after."""

from random import Random

import looppm
from support.counting_loops import arguments_of, most_blocks, random_shape, text_of
from support.interpreter import Interpreter


def with_products(shape, random):
    """The loop of `shape`, which also shows two products of a variable, in its width or more."""
    narrow, wide = f"i{shape.width}", f"i{shape.width + 3}"
    source = "%j" if shape.form == "pointer" else random.choice(("%i", "%i", "%j"))
    type, factor = random.choice([(narrow, source), (wide, "%wide"), (wide, "%wide")])
    lines = f"""
        %wide = {random.choice(("sext", "zext"))} {narrow} {source} to {wide}
        %product = mul {random.choice(("", "nsw"))} {type} {factor}, {random.choice((1, 2, 3, -1))}
        %tripled = mul {type} %product, 3
        %neighbor = add {type} %tripled, {random.randrange(4)}
        call void @use({type} %tripled, {type} %neighbor)
    """
    text = text_of(shape).replace("%sums.next = ", f"{lines}%sums.next = ")
    # Unless the sums die, they keep the old variable alive.
    return text.replace(f"ret {narrow} %result", f"ret {narrow} 1") + "declare void @use(...)"


def test_the_same_values_are_seen_equally_often():
    random, reduced, retested = Random(0), 0, 0
    for _ in range(150):
        shape = random_shape(random, 3)
        text = with_products(shape, random)
        before, after = looppm.llvm.parse(text), looppm.llvm.parse(text)
        looppm.run("function(adce,loop(loop-reduce))", after)
        if "%reduced" not in str(after):
            continue
        reduced += 1
        retested += any("icmp" in line and "%reduced" in line for line in str(after).splitlines())
        old, new = (Interpreter(module.functions["f"]) for module in (before, after))
        for arguments in arguments_of(shape):
            expected, actual = (each.run(arguments, most_blocks(shape)) for each in (old, new))
            if expected.ending == "returned":
                assert actual.ending == "returned", (text, arguments)
                pairs = zip(expected.observed, actual.observed, strict=True)
                assert all(first in (None, second) for first, second in pairs), (text, arguments)
            elif expected.ending == "endless" and not shape.flag:
                assert actual.ending == "endless", (text, arguments)
    assert reduced > 30
    assert retested > 5
