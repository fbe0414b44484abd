"""Checking that a transformation refines its input, by running both on the same inputs.

The output refines the input if, wherever the input has no undefined behavior, the output has none
either, ends if the input ends, and gives the same result, memory and calls, except that it may give
any value for poison. Sampling can show that this is false, and never that it is true.

    inputs, sampling    one input as plain data, and how its parts are drawn
    world, oracle       one run on it: its memory, and the functions without a body
    outcomes            what a run did, and whether another refines that
    trials              both versions on one input, and making sure of an alarm
    search              which inputs to try
    modules, listener   each function of two modules, or of a run of passes
"""
