"""Ids, call trees, features and environments. Most tests are SPIRV-Tools' by name."""

import itertools
import struct

import pytest

from looppm import InputError, spirv
from support.contexts import SHADER, context_of, lines_of
from support.shaders import PREAMBLE, parse

# Ids


def with_room(count):
    context = context_of(SHADER)
    assert (context.id_bound, context.max_id_bound) == (51, 0x3FFFFF)
    context.max_id_bound = 51 + count
    return context


def test_take_next_unique_id_incrementing():
    context = context_of()
    assert [context.take_next_unique_id() for _ in range(999)] == list(range(1, 1000))


def test_id_bound_test_at_limit(caplog):
    context = with_room(0)
    assert (context.take_next_id(), context.take_next_id(), context.id_bound) == (0, 0, 51)
    assert "run out of ids at its limit of 51" in caplog.text


def test_id_bound_test_below_limit():
    context = with_room(100)
    assert (context.take_next_id(), context.id_bound, context.take_next_id()) == (51, 52, 52)


def test_id_bound_test_near_limit():
    context = with_room(1)
    assert (context.take_next_id(), context.id_bound, context.take_next_id()) == (51, 52, 0)


def test_id_bound_test_uint_max():
    largest, op_type_void = 2**32 - 1, 2 << 16 | 19
    data = struct.pack("<7I", 0x07230203, 0x10000, 0, largest, 0, op_type_void, largest - 1)
    context = spirv.IRContext(spirv.read(data))
    context.max_id_bound = largest
    assert (context.take_next_id(), context.id_bound) == (0, largest)
    assert list(context.types) == [largest - 1]
    with pytest.raises(ValueError, match="one word"):
        context.max_id_bound = largest + 1


# Call trees


def program(calls, exported=()):
    """A module with a function for each key of `calls`, and a variable. It starts at main."""
    lines = [PREAMBLE, 'OpEntryPoint GLCompute %main "main"']
    lines += (f'OpName %{name} "{name}"' for name in calls)
    lines += (f'OpDecorate %{name} LinkageAttributes "{name}" Export' for name in exported)
    lines += "%void = OpTypeVoid", "%type = OpTypeFunction %void", "%bool = OpTypeBool"
    lines += "%pointer = OpTypePointer Private %bool", "%variable = OpVariable %pointer Private"
    for name, callees in calls.items():
        lines += f"%{name} = OpFunction %void None %type", f"%{name}_entry = OpLabel"
        lines += (f"%{name}_{n} = OpFunctionCall %void %{each}" for n, each in enumerate(callees))
        lines += "OpReturn", "OpFunctionEnd"
    return context_of("\n".join(lines))


def visited(walk):
    functions = []
    assert walk(functions.append) is False
    return [function.name for function in functions]


def test_basic_visit_from_entry_point():
    context = program({"main": ["f", "f"], "f": [], "dead": [], "shared": []}, ["shared"])
    assert visited(context.process_entry_point_call_tree) == ["main", "f"]


def test_basic_visit_reachable():
    context = program(
        {"main": ["f", "f"], "f": [], "dead": [], "shared": ["h"], "h": []}, ["shared"]
    )
    assert sorted(visited(context.process_reachable_call_tree)) == ["f", "h", "main", "shared"]


def test_basic_visit_only_once():
    context = program({"main": ["f", "shared"], "f": ["shared"], "shared": []}, ["shared"])
    assert sorted(visited(context.process_reachable_call_tree)) == ["f", "main", "shared"]


def test_basic_dont_visit_exported_variable():
    context = program({"main": []}, ["variable"])
    assert visited(context.process_reachable_call_tree) == ["main"]


def test_a_walk_follows_the_calls_that_are_left():
    context, seen = program({"main": ["f", "g"], "f": [], "g": ["g"]}), []
    main = context.module.functions["main"]

    def drop_first_call(function):
        seen.append(function.name)
        if function is main:
            context.kill_instruction(main.entry.first)
        return function is main

    assert context.process_call_tree_from_roots(drop_first_call, [main])
    assert seen == ["main", "g"]


# Features

X, Y = "SPV_KHR_shader_clock", "SPV_KHR_device_group"


def with_extensions(*names):
    return context_of("\n".join(f'OpExtension "{name}"' for name in names))


def with_capabilities(*names):
    return context_of("\n".join(f"OpCapability {name}" for name in names))


def declared(context):
    return [line.split()[1].strip('"') for line in lines_of(context, "Op")]


def test_returns_true_when_extension_is_removed():
    context = with_extensions(X)
    assert context.has_extension(X)
    assert context.remove_extension(X)
    assert (context.has_extension(X), declared(context)) == (False, [])


def test_returns_false_when_extension_is_not_removed():
    context = with_extensions(Y)
    assert not context.remove_extension(X)
    assert declared(context) == [Y]


def test_removes_extension_if_last():
    context = with_extensions(Y, X)
    assert context.remove_extension(X)
    assert declared(context) == [Y]


def test_removes_extension_if_first():
    context = with_extensions(X, Y)
    assert context.remove_extension(X)
    assert declared(context) == [Y]


def test_removes_multiple_extensions():
    context = with_extensions(X, X)
    assert context.remove_extension(X)
    assert declared(context) == []


def test_returns_true_when_capability_is_removed():
    context = with_capabilities("Shader", "ShaderClockKHR")
    assert context.remove_capability("ShaderClockKHR")
    assert (context.has_capability("ShaderClockKHR"), declared(context)) == (False, ["Shader"])


def test_returns_false_when_capability_is_not_removed():
    context = with_capabilities("Shader", "DeviceGroup")
    assert not context.remove_capability("ShaderClockKHR")
    assert declared(context) == ["Shader", "DeviceGroup"]


def test_removes_multiple_capabilities():
    context = with_capabilities("Shader", "DeviceGroup", "DeviceGroup")
    assert context.remove_capability("DeviceGroup")
    assert (context.has_capability("DeviceGroup"), declared(context)) == (False, ["Shader"])


def test_an_implied_capability_is_had():
    context = with_capabilities("Geometry", "Shader")
    assert context.remove_capability("Shader")
    assert context.has_capability("Shader")
    assert context.has_capability("Matrix")


def test_adding_what_is_had_does_nothing():
    context = with_capabilities("Shader")
    for name in ("Matrix", "Int64", "Int64"):
        context.add_capability(name)
        context.add_extension(X)
    assert declared(context) == ["Shader", "Int64", X]


def test_a_misspelled_capability_is_refused():
    context = with_capabilities("Shader")
    with pytest.raises(InputError, match="unknown capability 'Shadr'; did you mean 'Shader'"):
        context.has_capability("Shadr")


def test_is_target_env_at_least():
    order = [
        "spv1.0",
        "vulkan1.0",
        "spv1.1",
        "spv1.2",
        "spv1.3",
        "vulkan1.1",
        "spv1.4",
        "spv1.5",
        "vulkan1.2",
        "spv1.6",
        "vulkan1.3",
        "vulkan1.4",
    ]
    data = spirv.write(parse(PREAMBLE, "spv1.0"))
    for (rank, own), (other_rank, other) in itertools.product(enumerate(order), repeat=2):
        context = spirv.IRContext(spirv.read(data, target_env=own))
        assert context.is_target_env_at_least(other) == (rank >= other_rank)
