"""The host for xDSL: `func` functions whose blocks end in `cf` branches."""

from importlib.util import find_spec

if find_spec("xdsl") is None:
    raise ModuleNotFoundError(
        "the xDSL host needs xdsl; install it with: pip install 'looppm[xdsl]'", name="xdsl"
    )

from looppm.hosts.xdsl.host import XdslHost

__all__ = ["XdslHost"]
