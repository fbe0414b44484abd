"""The limits on the work that passes may add to the worklists of loops and of components."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    """How much one run of a loop adaptor may grow. LLVM has no limit, and spins."""

    revisits: int = 1000
    """How often one loop may be put back on the worklist."""
    descendants: int = 1000
    """How many new loops may descend from one of the original loops."""
