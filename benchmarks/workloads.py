"""The inputs that are measured."""

from functools import cache

import networkx

from benchmarks.measure import run

LOOP_PIPELINE = (
    "function(mem2reg,instsimplify,simplifycfg,early-cse,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),"
    "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),"
    "instsimplify,early-cse,simplifycfg,adce)"
)


def compiled(source: str) -> str:
    """C as clang emits it at -O0, without optnone."""
    flags = "-O0", "-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm"
    return run("clang-22", *flags, "-x", "c", "-", "-o", "-", input=source).stdout


@cache
def stb_image() -> str:
    """An image decoder of about 29,000 instructions."""
    return compiled("#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n")


def xdsl_arithmetic(count: int) -> str:
    """A chain of `count` additions in xDSL's own syntax."""
    lines = [f"  %v{index + 1} = arith.addi %v{index}, %v0 : i32\n" for index in range(count)]
    return f"func.func @f(%v0 : i32) -> i32 {{\n{''.join(lines)}  func.return %v{count} : i32\n}}"


def loops_in_sequence(size: int) -> networkx.DiGraph:
    """About `size` blocks: one two-deep nest after another, each with a diamond inside."""
    nest = [(0, 1), (1, 2), (2, 3), (3, 4), (3, 5), (4, 6), (5, 6), (6, 3), (6, 7), (7, 1), (7, 8)]
    graph = networkx.DiGraph(entry=0)
    for start in range(0, size, 8):
        graph.add_edges_from((start + source, start + target) for source, target in nest)
    return graph


# Each of these is LLVM IR that grows in one direction.


def _loop(index: int) -> str:
    return f"for (int i = 0; i < n; i++) a[i] += k * {index + 2} + i;\n"


def many_functions(count: int) -> str:
    """Functions with one loop each."""
    return compiled(
        "".join(f"void f{n}(int *a, int n, int k) {{ {_loop(n)} }}" for n in range(count))
    )


def many_loops(count: int) -> str:
    """One function with loops in a row."""
    return compiled(f"void f(int *a, int n, int k) {{ {''.join(map(_loop, range(count)))} }}")


def long_block(count: int) -> str:
    """One loop whose body has `count` statements."""
    body = "".join(f"k = k * 3 + a[i + {n}]; a[i] ^= k + n * {n};\n" for n in range(count))
    return compiled(f"void f(int *a, int n, int k) {{ for (int i = 0; i < n; i++) {{ {body} }} }}")


def wide_switch(count: int) -> str:
    """One loop around a switch with `count` cases."""
    cases = "".join(f"case {n}: k = k * {n + 2} + a[{n}]; break;\n" for n in range(count))
    loop = f"for (int i = 0; i < n; i++) switch (a[i]) {{ {cases} }}"
    return compiled(f"int f(int *a, int n, int k) {{ {loop} return k; }}")


def deep_nest(depth: int) -> str:
    """Loops, each inside the one before."""
    headers = (f"h{n}:\n  br label %h{n + 1}\n" for n in range(depth))
    latches = (f"l{n + 1}:\n  br i1 %c, label %h{n}, label %l{n}\n" for n in reversed(range(depth)))
    return (
        f"define void @f(i1 %c) {{\nentry:\n  br label %h0\n{''.join(headers)}"
        f"h{depth}:\n  br label %l{depth}\n{''.join(latches)}l0:\n  ret void\n}}\n"
    )


def adjacent_loops(count: int) -> str:
    """Loops in a row over the same range, all of which can be fused."""
    loops = "".join(f"for (int i = 0; i < 100; i++) a[{n}][i] = i + {n};\n" for n in range(count))
    return compiled(f"void f(int a[restrict][100]) {{ {loops} }}")


def _searches(count: int, leave: str) -> str:
    return "".join(
        f"for (int i = 0; i < n; i++) {{ if (a[i] == {n}) {leave}; a[i] += k; }}\n"
        for n in range(count)
    )


def loops_leaving_their_parent(count: int) -> str:
    """Loops in a row inside one loop, each of which can leave that too."""
    loops = _searches(count, "{ report(i); goto done; }")
    body = f"for (int j = 0; j < n; j++) {{ {loops} }} done:;"
    return compiled(f"void report(int); void f(int *a, int n, int k) {{ {body} }}")


def loops_sharing_an_exit(count: int) -> str:
    """Loops in a row, each of which can return early."""
    return compiled(f"int f(int *a, int n, int k) {{ {_searches(count, 'return i')} return -1; }}")
