"""A real library, of some 200 functions, decodes the same images after our passes as before."""

import os
from pathlib import Path

import pytest

from support import programs

WIDTH, HEIGHT = 45, 35
PICTURE = bytes(
    channel % 256 for y in range(HEIGHT) for x in range(WIDTH) for channel in (5 * x, 7 * y, x * y)
)


@pytest.fixture
def images(tmp_path):
    if not Path("/usr/include/stb/stb_image.h").exists():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("libstb-dev is not installed")
    paths = tmp_path / "picture.png", tmp_path / "picture.jpg"
    programs.output_of(programs.ir_of(programs.FOLDER / "make_images.c"), *paths)
    return paths


@pytest.mark.parametrize("pipeline", [programs.LOOP_PIPELINE, "default"], ids=["loops", "default"])
def test_a_png_and_a_jpeg_decode_to_the_same_bytes(images, pipeline):
    before = programs.ir_of(programs.FOLDER / "decode_images.c")
    expected = programs.output_of(before, *images)
    png, jpeg = expected.splitlines()
    assert png == f"{WIDTH} {HEIGHT} {PICTURE.hex()}"
    assert len(jpeg) == len(png)

    after = programs.transformed(before, pipeline)
    assert after.count(" = alloca ") < before.count(" = alloca ") / 10
    assert programs.output_of(after, *images) == expected
