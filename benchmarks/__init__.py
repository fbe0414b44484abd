"""looppm's speed and memory, each measured beside a peer in the same run."""
