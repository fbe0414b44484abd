"""Reading SPIR-V's instructions into the SSA core."""
