import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs" / "editing-ir.md"


def test_the_example_prints_what_the_manual_shows(capsys):
    code, output = re.search(
        r"(?s)```python\n(.*?)```\s*```llvm\n(.*?)```", MANUAL.read_text()
    ).groups()
    exec(code, {})
    assert capsys.readouterr().out == output
