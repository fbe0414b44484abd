"""Target environments: who will run a module, and so which version of SPIR-V it may use."""

from typing import NamedTuple

from looppm.core.errors import InputError, did_you_mean


class TargetEnvironment(NamedTuple):
    """One environment. They compare as in SPIRV-Tools: a Vulkan comes just after its SPIR-V."""

    version: tuple[int, int]
    """The newest SPIR-V that it accepts."""
    name: str
    """What `--target-env` calls it. Among equal versions, the names sort in the right order."""

    def __str__(self) -> str:
        return self.name


_MINOR_VERSIONS = {f"spv1.{minor}": minor for minor in range(7)} | {
    "vulkan1.0": 0,
    "vulkan1.1": 3,
    "vulkan1.1spv1.4": 4,
    "vulkan1.2": 5,
    "vulkan1.3": 6,
    "vulkan1.4": 6,
}


def environment(name: str | TargetEnvironment) -> TargetEnvironment:
    """The environment called `name`, such as "vulkan1.1" or "spv1.4"."""
    name = str(name)
    if name not in _MINOR_VERSIONS:
        hint = did_you_mean(name, _MINOR_VERSIONS) or f"; use one of {', '.join(_MINOR_VERSIONS)}"
        raise InputError(f"unknown target environment '{name}'{hint}")
    return TargetEnvironment((1, _MINOR_VERSIONS[name]), name)


def universal(version: tuple[int, int]) -> TargetEnvironment:
    """The environment that asks for nothing but `version`."""
    return environment("spv{}.{}".format(*version))
