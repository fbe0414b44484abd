"""Writing the SSA core as SPIR-V's instructions."""
