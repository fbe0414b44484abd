"""The examples in the manual: Python blocks, each with the text block that follows it, if any."""

import re

EXAMPLE = re.compile(
    r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE
)
