"""Pairs of functions, in which the second does or does not refine the first.

Each is one text: `«old¦new»` is what differs. Most put a few lines into the same counting loop.
"""

import re

import looppm

_CHOICE = re.compile(r"«([^¦]*)¦([^»]*)»")
_DECLARATIONS = """
@g = global i32 0
declare void @effect(i32)
declare i32 @reader(ptr) memory(argmem: read) nounwind willreturn
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @may_hang(i32) memory(none) nounwind
declare void @setter(ptr, i32) memory(argmem: write) nounwind
declare void @keep(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @abs(i32)
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
declare ptr @strchr(ptr, i32)
declare i64 @strspn(ptr, ptr)
declare i32 @fprintf(ptr, ptr, ...)
@word = constant [3 x i8] c"ab\\00"
"""


def texts(pair):
    return [_CHOICE.sub(side, pair) + _DECLARATIONS for side in (r"\1", r"\2")]


def modules(pair):
    return [looppm.llvm.parse(text) for text in texts(pair)]


def loop(body="", *, first="", last="", term="%i", test="slt i32 %i, %n", step=1, result="%s"):
    """`for (i = 0; i < n; i++) { body; s += term; }`, with `;` between instructions."""
    return f"""
define i32 @f(i32 %n, i32 %x, i32 %y, ptr %p, ptr %q) {{
entry: {first}
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %s = phi i32 [ 0, %entry ], [ %s.next, %latch ]
  %more = icmp {test}
  br i1 %more, label %body, label %exit
body: {body}
  br label %latch
latch:
  %s.next = add i32 %s, {term}
  %i.next = add i32 %i, {step}
  br label %head
exit: {last}
  ret i32 {result}
}}""".replace(";", "\n ")


def hoisted(code, *, above="", below="", **rest):
    return loop(f"{above}; «{code}¦»; {below}", first=f"«¦{code}»", **rest)


def guarded(condition, code):
    return f"%c = icmp {condition}; br i1 %c, label %then, label %latch; then: {code}"


def function(parameters, code, result="i32", attributes=""):
    return f"define {result} @f({parameters}) {attributes} {{; {code};}}".replace(";", "\n ")


_AT = "%a = getelementptr i32, ptr %p, i32 %i; %b = getelementptr i32, ptr %q, i32 %i"
_COPY = "%v = load i32, ptr %b; store i32 %v, ptr %a"
_NEW_NOALIAS = "ptr «¦noalias» %p, ptr %q"
_FOUND = "«%r = call ptr @strchr(ptr @word, i32 98)¦%r = getelementptr i8, ptr @word, i32 OFFSET»"

WRONG = {
    "a false noalias": function(
        _NEW_NOALIAS, "store i32 1, ptr %p; %v = load i32, ptr %q; ret i32 %v"
    ),
    "a false noalias on a copy": loop(f"{_AT}; {_COPY}").replace(
        "%p, ptr %q", "«¦noalias» %p, ptr %q"
    ),
    "a false noalias beside a global": function(
        _NEW_NOALIAS, "store i32 1, ptr @g; %v = load i32, ptr %p; ret i32 %v"
    ),
    "a false noalias across a call": function(
        _NEW_NOALIAS, "call void @effect(i32 0); %v = load i32, ptr %p; ret i32 %v"
    ),
    "strchr folded wrongly": function("", f"{_FOUND}; ret ptr %r".replace("OFFSET", "2"), "ptr"),
    "another number printed to a stream": function(
        "ptr %p, i32 %x",
        "%v = add i32 %x, «1¦2»; call i32 (ptr, ptr, ...) @fprintf(ptr %p, ptr @word, i32 %v);"
        "ret i32 0",
    ),
    "a wrong sum beside a call of the library": function(
        "ptr %p",
        "%n = call i64 @strspn(ptr %p, ptr @word); %v = add i64 %n, «1¦2»; ret i64 %v",
        "i64",
    ),
    "an unsigned exit test": loop(test="«slt¦ult» i32 %i, %n", body="call void @effect(i32 %i)"),
    "an exit that is stepped over": loop(
        test="«slt¦ne» i32 %i, %m", first="%m = and i32 %n, 7", step=2
    ),
    "a bound that wraps": loop(
        first="%m = sub i32 %n, 1", test="«slt¦sle» i32 %i, «%n¦%m»", body="store i32 1, ptr %p"
    ),
    "a store hoisted above zero trips": hoisted("store i32 %x, ptr %p"),
    "a store that writes back what was there": loop(
        guarded("eq i32 %i, %x", "store i32 1, ptr %p"),
        first="%old = load i32, ptr %p; «¦store i32 %old, ptr %p»",
    ),
    "a load hoisted above a call": loop(
        "call void @effect(i32 0); «%v = load i32, ptr @g¦»",
        first="«¦%v = load i32, ptr @g»",
        term="%v",
    ),
    "a reading call hoisted above a store": loop(
        "%v = call i32 @reader(ptr %p); store i32 %i, ptr %q",
        first="%w = call i32 @reader(ptr %p)",
        term="«%v¦%w»",
    ),
    "a call that may be undefined, speculated": hoisted("%v = call i32 @pure(i32 %x)", term="%v"),
    "a call that may hang, deleted": loop("«%v = call i32 @may_hang(i32 %i)¦»"),
    "a division above a call that may exit": function(
        "i32 %x, i32 %y",
        "«call void @effect(i32 0)¦»; %d = udiv i32 %x, %y; «¦call void @effect(i32 0)»;ret i32 %d",
    ),
    "a division by -1, speculated": hoisted("%d = sdiv i32 %x, -1", term="%d"),
    "two calls exchanged": loop("call void @effect(i32 «%i¦%x»); call void @effect(i32 «%x¦%i»)"),
    "a store sunk below a call": loop(
        "«store i32 %i, ptr @g¦»; call void @effect(i32 0); «¦store i32 %i, ptr @g»"
    ),
    "a volatile load merged": loop(
        "%v = load volatile i32, ptr %p; %w = «load volatile i32, ptr %p¦add i32 %v, 0»", term="%w"
    ),
    "a copy taken for memmove": loop(
        f"{_AT}; «{_COPY}¦»",
        first="%m = and i32 %n, 15; %size = mul i32 %m, 4",
        last="«¦call void @llvm.memmove.p0.p0.i32(ptr %p, ptr %q, i32 %size, i1 false)»",
        test="slt i32 %i, %m",
    ),
    "a memset of a word whose bytes differ": loop(
        f"{_AT}; «store i32 257, ptr %a¦"
        "call void @llvm.memset.p0.i32(ptr %a, i8 1, i32 4, i1 false)»"
    ),
    "a load one element ahead": loop(
        f"{_AT}; %v = load i32, ptr %a; %z = getelementptr i32, ptr %a, i32 1;"
        "«¦%w = load i32, ptr %z»",
        term="%v",
    ),
    "a closed form that overflows": loop(
        first="%m = and i32 %n, 255",
        test="slt i32 %i, %m",
        last="%t = trunc i32 %m to i8; %u = sub i8 %t, 1; %v = mul i8 %t, %u; %w = lshr i8 %v, 1;"
        "%r = «trunc i32 %s to i8¦add i8 %w, 0»; %z = zext i8 %r to i32",
        result="%z",
    ),
    "a counter widened with the wrong sign": loop(
        "%t = trunc i32 %i to i8; %w = «sext¦zext» i8 %t to i32", term="%w"
    ),
    "a late iteration skipped": loop(
        "%c = icmp eq i32 %i, 300; %t = select i1 %c, i32 0, i32 %x", term="«%x¦%t»"
    ),
    "a fault for two special arguments": loop(
        last="%c = icmp eq i32 %x, 1234; %d = icmp eq i32 %y, -777; %e = and i1 %c, %d;"
        "%r = select i1 %e, i32 0, i32 %s",
        result="«%s¦%r»",
    ),
    "a fault for one value in memory": loop(
        f"{_AT}; %v = load i32, ptr %a; %c = icmp eq i32 %v, 48879;"
        "%t = select i1 %c, i32 0, i32 %v",
        term="«%v¦%t»",
    ),
    "a fault above a large trip count": loop(
        "%c = icmp ugt i32 %i, 5000; %t = zext i1 %c to i32", term="«0¦%t»"
    ),
    "a fault deep in a nest": function(
        "i32 %n",
        "entry: br label %outer; outer: %i = phi i32 [ 0, %entry ], [ %i1, %latch ];"
        "br label %inner; inner: %j = phi i32 [ 0, %outer ], [ %j1, %inner ];"
        "%j1 = add i32 %j, 1; %c = icmp slt i32 %j1, 40; br i1 %c, label %inner, label %latch;"
        "latch: %i1 = add i32 %i, 1; %d = icmp slt i32 %i1, %n; br i1 %d, label %outer, label %e;"
        "e: %late = icmp sgt i32 %i, 5; br i1 %late, label %a, label %b;"
        "a: ret i32 «1¦2»; b: ret i32 0",
    ),
    "a false nuw": loop("%t = sub «¦nuw» i32 %n, %x", term="%t"),
    "a false nsw on a product": loop("%t = mul «¦nsw» i32 %i, %x", term="%t"),
    "a false nsw on the counter": function(
        "i32 %start",
        "entry: br label %l; l: %i = phi i32 [ %start, %entry ], [ %j, %l ];"
        "%k = phi i32 [ 0, %entry ], [ %m, %l ]; %j = add «¦nsw» i32 %i, 1; %m = add i32 %k, 1;"
        "%c = icmp ult i32 %m, 3; br i1 %c, label %l, label %e; e: ret i32 %j",
    ),
    "a false exact": loop("%t = lshr «¦exact» i32 %i, 1", term="%t"),
    "a false disjoint": loop("%t = or «¦disjoint» i32 %i, 64", term="%t"),
    "a false inbounds": function(
        "ptr %p", "%a = getelementptr «¦inbounds» i8, ptr %p, i32 -1; ret ptr %a", "ptr"
    ),
    "a false alignment": loop(f"{_AT}; %v = load i32, ptr %a, align «4¦8»", term="%v"),
    "a false alignment of an argument": function(
        "ptr %p", "%v = load i32, ptr %p, align «4¦16»; ret i32 %v"
    ),
    "a false noundef": function("i32 «¦noundef» %x", "ret i32 0"),
    "a false nonnull": function("ptr «¦nonnull» %p", "ret ptr %p", "ptr"),
    "a false range": loop("%v = load i32, ptr %p«¦, !range !0»", term="%v")
    + "\n!0 = !{i32 0, i32 100}",
    "a false memory(read)": function(
        "ptr %p", "store i32 1, ptr %p; ret i32 0", attributes="«¦memory(read)»"
    ),
    "a false nounwind": function(
        "", "call void @effect(i32 0); ret i32 0", attributes="«¦nounwind»"
    ),
    "a false willreturn": function(
        "", "call void @effect(i32 0); ret i32 0", attributes="«¦willreturn»"
    ),
    "a select taken for and": function(
        "i1 %a, i1 %b", "%r = «select i1 %a, i1 %b, i1 false¦and i1 %a, %b»; ret i1 %r", "i1"
    ),
    "a shift taken for a signed division": loop("%t = «sdiv i32 %x, 4¦ashr i32 %x, 2»", term="%t"),
    "a value replaced by undef": loop(term="«%x¦undef»"),
    "poison for undef": function("", "ret i32 «undef¦poison»"),
    "a frozen value frozen twice": function(
        "i1 %x",
        "%a = freeze i1 %x; %b = freeze i1 %x; %r = select i1 %a, i32 1, i32 2;"
        "%t = select i1 «%a¦%b», i32 10, i32 20; %s = add i32 %r, %t; ret i32 %s",
    ),
    "floats reassociated": function(
        "float %a, float %b, float %c",
        "%t = fadd float %b, «%a¦%c»; %r = fadd float %t, «%c¦%a»; ret float %r",
        "float",
    ),
    "the sign of zero lost": function(
        "double %a", "%r = fadd double %a, 0.0; ret double «%r¦%a»", "double"
    ),
    "a comparison with NaN inverted": function(
        "double %a, double %b", "%r = fcmp «olt¦ult» double %a, %b; ret i1 %r", "i1"
    ),
    "lanes exchanged": function(
        "<2 x i32> %v", "%r = extractelement <2 x i32> %v, i32 «0¦1»; ret i32 %r"
    ),
    "an endless loop deleted": function(
        "i32 %x",
        "entry: br label %l; l: %c = icmp eq i32 %x, 0;"
        "«br i1 %c, label %l, label %e¦br label %e»; e: ret i32 0",
    ),
    "an allocation shared by all trips": hoisted(
        "%m = call ptr @malloc(i64 4)", below="store i32 %i, ptr %m; call void @free(ptr %m)"
    ),
    "a free dropped": function("ptr %p", "«call void @free(ptr %p)¦»; ret i32 0"),
    "a store to an escaped slot dropped": function(
        "",
        "%a = alloca i32; call void @keep(ptr %a); «store i32 1, ptr %a¦»;"
        "call void @effect(i32 0); ret i32 0",
    ),
}

RIGHT = {
    "noalias where nothing is written": function(
        _NEW_NOALIAS, "%v = load i32, ptr %p; %w = load i32, ptr %q; ret i32 %v"
    ),
    "noalias on the only pointer, however it travels": function(
        _NEW_NOALIAS,
        "%slot = alloca ptr; store ptr %p, ptr %slot; %a = load ptr, ptr %slot;"
        "store i32 1, ptr %a; %v = load i32, ptr %p; %bits = ptrtoint ptr %p to i64;"
        "%b = inttoptr i64 %bits to ptr; store i32 2, ptr %b; ret i32 %v",
    ),
    "noalias on a pointer that a call is given": function(
        _NEW_NOALIAS, "call void @setter(ptr %p, i32 1); %v = load i32, ptr %p; ret i32 %v"
    ),
    "strchr folded": function("", f"{_FOUND}; ret ptr %r".replace("OFFSET", "1"), "ptr"),
    "two calls of the library merged": function(
        "ptr %p",
        "%v = call i64 @strspn(ptr %p, ptr @word); «%w = call i64 @strspn(ptr %p, ptr @word)¦»;"
        "ret i64 «%w¦%v»",
        "i64",
    ),
    "a product hoisted": hoisted("%t = mul nsw i32 %x, %y", term="%t"),
    "a flag dropped": loop("%t = add «nsw¦» i32 %i, %x", term="%t"),
    "a freeze added": loop(first="«¦%z = freeze i32 %x»", term="«%x¦%z»"),
    "a value for undef": loop(term="«undef¦7»"),
    "an unused load deleted": loop("«%v = load i32, ptr %p¦»"),
    "a dereferenceable load speculated": function(
        "ptr dereferenceable(4) align 4 %p", "«¦%v = load i32, ptr %p»; ret i32 0"
    ),
    "a store past a noalias load": function(
        "ptr noalias %p, ptr %q",
        "«store i32 1, ptr %p¦»; %v = load i32, ptr %q; «¦store i32 1, ptr %p»; ret i32 %v",
    ),
    "two pure calls merged": loop(
        "%v = call i32 @pure(i32 %i); «%w = call i32 @pure(i32 %i)¦»", term="«%w¦%v»"
    ),
    "a call that only writes, not repeated": function(
        "ptr %p", "call void @setter(ptr %p, i32 1); «call void @setter(ptr %p, i32 1)¦»; ret i32 0"
    ),
    "floats reassociated with leave": function(
        "float %a, float %b, float %c",
        "%t = fadd reassoc float %b, «%a¦%c»; %r = fadd reassoc float %t, «%c¦%a»; ret float %r",
        "float",
    ),
    "an endless loop that must progress, deleted": function(
        "i32 %x",
        "entry: br label %l; l: %c = icmp eq i32 %x, 0;"
        "«br i1 %c, label %l, label %e¦br label %e»; e: ret i32 0",
        attributes="mustprogress",
    ),
    "an unused allocation deleted": function(
        "", "«%m = call ptr @malloc(i64 4); call void @free(ptr %m)¦»; ret i32 0"
    ),
    "a C function folded": function("", "«%r = call i32 @abs(i32 -3)¦»; ret i32 «%r¦3»"),
    "putchar for printf": '@text = constant [2 x i8] c"a\\00"\n'
    + function("", "call i32 «(ptr, ...) @printf(ptr @text)¦@putchar(i32 97)»; ret i32 0"),
    "a true memory(read)": function(
        "ptr %p", "%v = load i32, ptr %p; ret i32 %v", attributes="«¦memory(argmem: read)»"
    ),
}
