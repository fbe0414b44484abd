import pytest
from llvmlite import binding, ir

import looppm


@pytest.mark.parametrize("make", [ir.Module, lambda: binding.parse_assembly("")])
def test_a_module_of_llvmlite_is_told_the_way_in_and_out(make):
    with pytest.raises(looppm.HostError, match=r"llvm\.parse\(str\(module\)\).*parse_assembly"):
        looppm.run("default", make())
