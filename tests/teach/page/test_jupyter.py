"""The page and the progress bar in a real JupyterLab, in a window that is 1180 pixels wide."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

import looppm
from looppm.teach import explain
from support.commands import NEST

ROOT = Path(__file__).parents[3]
PATIENCE = 120  # In seconds, for a busy machine.
EXPLAINING = (
    f"import looppm; module = looppm.llvm.parse({NEST!r}); looppm.teach.explain('licm', module)"
)
EXPLORING = """
import os, time
def cost(module):  # After the first orders, it waits until the test has seen the bar.
    costs.append(0)
    while len(costs) > 2 and not os.path.exists("seen"):
        time.sleep(0.05)
    return 0
costs = []
looppm.teach.explore(["licm", "loop-rotate", "indvars"], module, cost=cost)
"""


@pytest.fixture
def address(tmp_path):
    """That of a notebook which has an output, and comes from someone else."""
    saved = {"text/html": explain("licm", looppm.llvm.parse(NEST))._repr_html_()}
    output = nbformat.v4.new_output("display_data", saved)
    cells = [
        nbformat.v4.new_code_cell(EXPLAINING, outputs=[output]),
        nbformat.v4.new_code_cell(EXPLORING),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "lecture.ipynb"
    )
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = (
        os.environ | dict.fromkeys(folders, str(tmp_path / ".own")) | {"PYTHONPATH": str(ROOT)}
    )
    flags = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    offline = ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    command = [sys.executable, "-m", "jupyterlab", *flags, *offline]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as server:
        try:
            details = wait_for(tmp_path / ".own" / f"jpserver-{server.pid}.json", server)
            yield f"{details['url']}lab/tree/lecture.ipynb?token={details['token']}"
        finally:
            server.terminate()


def wait_for(path, server):
    """What a server writes down once it listens."""
    deadline = time.monotonic() + PATIENCE
    while not (path.exists() and path.read_text().endswith("}")):
        assert server.poll() is None, "JupyterLab has ended"
        assert time.monotonic() < deadline, "JupyterLab did not start"
        time.sleep(0.1)
    return json.loads(path.read_text())


def test_a_notebook_shows_the_run_whether_it_is_trusted_or_not(browser, address, tmp_path):
    with browser.new_page(viewport={"width": 1180, "height": 720}) as page:
        page.goto(address)
        first, second = (page.locator(".jp-CodeCell").nth(index) for index in (0, 1))
        words = first.locator(".jp-OutputArea pre")
        expect(words).to_be_visible(timeout=PATIENCE * 1000)
        expect(words).to_contain_text("visit inner, because inner loops go first")
        expect(first).to_contain_text("trust the notebook")
        assert first.locator("iframe").count() == 0

        expect(page.locator(".jp-StatusBar-Widget, #jp-main-statusbar").first).to_contain_text(
            "Idle"
        )
        first.locator(".jp-InputPrompt").click()
        page.keyboard.press("Control+Enter")  # What the user runs is trusted.
        frame = first.locator("iframe").content_frame
        frame.locator("body[aria-busy=false] #next").click()
        expect(frame.locator("#headline")).to_contain_text("Step 3")
        expect(words).to_be_hidden()
        for part in ("#graph .block", "#worklist", "#notes"):
            expect(frame.locator(part).first).to_be_in_viewport()

        first.locator(".jp-InputPrompt").click()
        page.keyboard.press("j")  # The next cell is not drawn until it comes into view.
        second.locator(".jp-InputPrompt").click()
        page.keyboard.press("Control+Enter")
        expect(second.locator("progress")).to_be_visible()
        (tmp_path / "seen").touch()
        expect(second.locator(".jp-OutputArea-executeResult")).to_contain_text("loop-rotate")
        expect(second.locator("progress")).to_have_count(0)
        expect(second).not_to_contain_text("ipywidgets")
