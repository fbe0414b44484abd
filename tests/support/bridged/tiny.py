"""Random programs of the example compiler, and running them on its own interpreter."""

from examples.tiny.interpreter import Interpreter, TrapError
from support.bridged.interpreter import Outcome, StopError
from support.bridged.programs import random_number


def random_source(random):
    """`main` takes two integers. Its variable `z` is assigned on only some paths."""
    helper = f"function helper(n, m) {{ x = n y = m z = 1 {_statements(random, 1, [], False)} }}"
    start = f"x = n y = 1 if {_expression(random, 1, [])} {{ z = m }}"
    body = _statements(random, 3, [], True)
    return f"{helper}\nfunction main(n, m) {{ {start} {body} print x print y }}"


def _expression(random, depth, indices):
    if depth > 0 and random.random() < 0.7:
        operator = random.choice(["+", "+", "+", "-", "*", "*", "/", "%", "<", ">", "==", "!="])
        left, right = (_expression(random, depth - 1, indices) for _ in "ab")
        return f"({left} {operator} {right})"
    if random.random() < 0.3:
        number = random_number(random, 64, is_wild=True)
        return str(number) if number >= 0 else f"(0 - {-number})"
    return "z" if random.random() < 0.03 else random.choice([*"nmxy", *indices, *indices])


def _statements(random, depth, indices, may_call):
    return "\n".join(
        _statement(random, depth, indices, may_call) for _ in range(random.randint(1, 3))
    )


def _statement(random, depth, indices, may_call):
    chance, value = random.random(), _expression(random, 2, indices)
    if depth > 0 and chance < (0.3 if indices else 0.8):
        index = f"i{len(indices)}"
        first, limit = (random.choice([e, _expression(random, 0, indices)]) for e in ("0", "5"))
        order, step = random.choice(["< +1", "< +1", "< +3", "> -1", "!= +1", "< +m"]).split()
        body = _statements(random, depth - 1, [*indices, index], may_call)
        loop = f"while {index} {order} {limit} {{ {body} {index} = {index} {step} }}"
        return f"{index} = {first} {loop} x = x + {index}"
    if depth > 0 and chance < 0.45:
        return f"if {value} {{ {_statements(random, depth - 1, indices, may_call)} }}"
    if indices and chance < 0.53:
        return f"if {value} {{ {random.choice(['break', 'break', 'continue', 'return x'])} }}"
    if may_call and chance > 0.95:
        return f"y = helper({value}, x)"
    return random.choice(["print ", "x = x + ", "x = ", "y = ", "z = "]) + value


class TinyMachine(Interpreter):
    """Tiny's interpreter, with fuel."""

    def __init__(self, program):
        self._fuel = 1
        super().__init__(program)

    def __setattr__(self, name, value):
        if name == "executed":
            if self._fuel <= 0:
                raise StopError("out of fuel")
            self._fuel -= 1
        super().__setattr__(name, value)

    def run(self, arguments, fuel=2000):
        """What `main` does."""
        output = []
        self.write, self._fuel = output.append, fuel
        try:
            ending = f"return {self.call('main', *arguments)}"
        except (StopError, TrapError) as stop:
            ending = "unassigned variable" if "has no value" in str(stop) else str(stop)
        return Outcome(output, ending, False, fuel - self._fuel)
