"""The inputs that are measured."""

from functools import cache
from pathlib import Path

import networkx

from benchmarks.measure import run

LOOP_PIPELINE = (
    "function(mem2reg,instsimplify,simplifycfg,early-cse,"
    "loop-mssa(loop-rotate,licm,simple-loop-unswitch),"
    "loop(loop-idiom,indvars,loop-deletion,loop-unroll-full),"
    "instsimplify,early-cse,simplifycfg,adce)"
)


_CONTAINERS = """
#include <algorithm>
#include <map>
#include <numeric>
#include <queue>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>
using namespace std;
vector<pair<string, int>> commonest_words(const string &text) {
  unordered_map<string, int> counts;
  istringstream words(text);
  for (string word; words >> word;) counts[word]++;
  vector<pair<string, int>> sorted(counts.begin(), counts.end());
  stable_sort(sorted.begin(), sorted.end(), [](auto &a, auto &b) { return a.second > b.second; });
  return sorted;
}
map<int, long> distances(map<int, vector<pair<int, long>>> &edges, int start) {
  map<int, long> found;
  priority_queue<pair<long, int>> waiting;
  for (waiting.push({0, start}); !waiting.empty();) {
    auto [distance, node] = waiting.top();
    waiting.pop();
    if (found.emplace(node, -distance).second)
      for (auto [next, length] : edges[node]) waiting.push({distance - length, next});
  }
  return found;
}
double sum_of_distinct(vector<double> values) {
  sort(values.begin(), values.end());
  return accumulate(values.begin(), unique(values.begin(), values.end()), 0.0);
}
"""


def compiled(source: str, *options: str, language: str = "c") -> str:
    """The source as clang emits it at -O0, without optnone."""
    flags = "-O0", "-Xclang", "-disable-O0-optnone", "-S", "-emit-llvm", *options
    return run("clang-22", *flags, "-x", language, "-", "-o", "-", input=source).stdout


@cache
def stb_image() -> str:
    """An image decoder of about 29,000 instructions."""
    return compiled("#define STB_IMAGE_IMPLEMENTATION\n#include <stb/stb_image.h>\n")


def real_programs(lua: Path | None) -> dict[str, str]:
    """By name: a decoder, many small templates, and an interpreter if its folder is given."""
    programs = {"stb_image": stb_image(), "C++ containers": compiled(_CONTAINERS, language="c++")}
    if lua is not None:
        programs["Lua"] = compiled('#include "onelua.c"\n', f"-I{lua}")
    return programs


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


# These are compiled as clang would hand them to -O2, so that they may be inlined.

_HELPER = "static int clamp(int *a, int k) { int t = *a + k; if (t > 9) *a = k; return t; }\n"


def _for_inlining(source: str, language: str = "c") -> str:
    return compiled(source, "-O2", "-Xclang", "-disable-llvm-passes", language=language)


def many_callers(count: int) -> str:
    """Functions that all call one helper."""
    callers = (f"int f{n}(int *a) {{ return clamp(a, {n}); }}\n" for n in range(count))
    return _for_inlining(_HELPER + "".join(callers))


def many_calls(count: int) -> str:
    """One function that calls one helper again and again, and has an object to destroy."""
    helper = "void report(int); struct S { ~S(); }; static void use(int k) { S s; report(k); }"
    calls = "".join(f"k = clamp(a + {n}, k); use(k);\n" for n in range(count))
    return _for_inlining(f"{_HELPER} {helper} void f(int *a, int k) {{ S s; {calls} }}", "c++")


def _calling_the_next(count: int, body: str, last: str, linkage: str = "static") -> str:
    declarations = (f"{linkage} int f{n}(int *, int);\n" for n in range(count + 1))
    bodies = [*(body.format(n=n, next=f"f{n + 1}") for n in range(count)), last]
    definitions = (f"int f{n}(int *a, int k) {{ {text} }}\n" for n, text in enumerate(bodies))
    entry = "int f(int *a, int k) { return f0(a, k); }"
    return _for_inlining("".join([*declarations, *definitions, entry]))


def call_chain(depth: int) -> str:
    """Private functions, each of which is the only caller of the next."""
    return _calling_the_next(depth, "a[{n}] += k; return {next}(a, k * a[k]) ^ k;", "return k;")


def call_tree(depth: int) -> str:
    """Each function calls the next twice, so inlining them all would double the code each time."""
    return _calling_the_next(depth, "return {next}(a, {next}(a, k));", "return a[k];")


def call_cycle(count: int) -> str:
    """One recursive component, in which each function calls the next and the first."""
    body = "return a[k] ? {next}(a, k + {n}) + f0(a, k - 1) : k;"
    return _calling_the_next(count, body, "return f0(a, k);", "extern")


def many_fields(count: int) -> str:
    """A local structure that is filled, copied and read field by field."""
    fields = "".join(f"int m{n};" for n in range(count))
    writes = "".join(f"s.m{n} = a[{n}];\n" for n in range(count))
    reads = "".join(f"k = k * 3 + t.m{n};\n" for n in range(count))
    body = f"struct {{ {fields} }} s, t; {writes} t = s; {reads} return k;"
    return _for_inlining(f"int f(int *a, int k) {{ {body} }}")


def accesses_in_a_block(count: int) -> str:
    """Loads and stores in a straight line, most of which do not alias."""
    body = "".join(f"a[{n}] = b[{n}] + a[{n // 2}];\n" for n in range(count))
    return _for_inlining(f"void f(int *restrict a, int *b) {{ {body} }}")


def accesses_in_branches(count: int) -> str:
    """Loads and stores under tests, each of which may also return early."""
    body = "".join(
        f"if (b[{n}]) a[{n}] = a[0]; else a[0] = {n}; if (a[{n}] > 9) return 1;\n"
        for n in range(count)
    )
    return _for_inlining(f"int f(int *restrict a, int *b) {{ {body} return 0; }}")
