#!/usr/bin/env python3
"""Hold scalar evolution and the expander against brute force.

The test suite tries a sample of the shapes in tests/support/counting_loops.py. This tries all the
shapes of one width, which takes hours, or those of one form, or a larger sample.
"""

import argparse
import random
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.counting_loops import FORMS, Claims, all_shapes, random_shape


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--width", type=int, default=3, help="the bits in a counter")
    parser.add_argument("--sample", type=int, help="try this many random shapes instead of all")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--form", choices=FORMS, help="try only this form")
    parser.add_argument("--symbolic", action="store_true", help="make start and bound arguments")
    args = parser.parse_args()
    fixed = {"start": None, "bound": None} if args.symbolic else {}
    fixed |= {"form": args.form} if args.form else {}
    shapes = all_shapes(args.width, **fixed)
    if args.sample:
        generator = random.Random(args.seed)
        shapes = (random_shape(generator, args.width)._replace(**fixed) for _ in range(args.sample))
    tried = counted = 0
    for shape in shapes:
        claims = Claims(shape)
        claims.check()
        tried += 1
        counted += claims.count.exact is not None
    print(f"{tried} shapes hold; {counted} have an exact count")


if __name__ == "__main__":
    main()
