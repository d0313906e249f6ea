import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

NO_BROWSER = (
    "NO BROWSER, so the browser tests did not run. Install Chromium, or run: playwright install chromium"
)
IDLE = (
    "document.body.dataset.answered == window.explorer?.connection.serial && !document.querySelector('.busy')"
)
LAYER = """async ([name, label]) => {
  const chart = explorer.charts.get(name);
  await chart.paint();
  const layer = chart.pieces.layers.find((each) => each.label === label);
  if (!layer) throw new Error(`${name} has only ${chart.pieces.layers.map((each) => each.label)}`);
  const { data } = chart.renderers[layer.kind].data_source;
  const before = chart.shown[layer.kind].slice(0, chart.shown[layer.kind].indexOf(layer));
  if (layer.kind === "image") return [[...data.image[0]], []];
  const first = before.reduce((count, each) => count + each.x.length, 0);
  const own = (key) => layer.kind === "line" || layer.kind === "area"
    ? data[key][before.length] : data[key].slice(first, first + layer.x.length);
  const { frame } = chart.pieces;
  return ["x", "y"].map((key) => [...own(key)].map((value) => (frame[key].log ? 10 ** value : value)));
}"""


class Visitor:
    """A page in the browser, driven through its real widgets."""

    def __init__(self, tab):
        self.tab = tab

    def wait(self, condition=IDLE, seconds=90):
        # Playwright's own polling evaluates text, which the page's security policy forbids.
        for _ in range(seconds * 20):
            if self.tab.evaluate(f"() => Boolean({condition})"):
                return
            self.tab.wait_for_timeout(50)
        raise TimeoutError(condition)

    def set(self, name, value):
        widget = self.tab.locator(f"#set-{name.replace('-', '_')}").first
        widget.evaluate(
            "node => { while ((node = node.parentElement)) if (node.tagName == 'DETAILS') node.open = true }"
        )
        if isinstance(value, bool):
            widget.set_checked(value)
        elif widget.evaluate("node => node.tagName") == "SELECT":
            widget.select_option(str(value))
        else:
            widget.fill(str(value))
            widget.press("Enter")
        self.wait()

    def click(self, label):
        self.tab.get_by_role("button", name=label, exact=True).click()
        self.wait()

    def layer(self, chart, label):
        """x and y of a layer, read back from the Bokeh data source that is painted."""
        return tuple(np.array(values, dtype=float) for values in self.tab.evaluate(LAYER, [chart, label]))

    def text(self, slot):
        return self.tab.locator(f"[data-text={slot}]").text_content()

    def notices(self):
        return self.tab.locator("#notices p").all_text_contents()

    def status(self, name):
        return self.tab.locator(f"[data-status={name}]").text_content()

    def wait_finished(self, seconds=180):
        self.wait()
        self.wait("document.querySelector('#run').dataset.state?.endsWith('converged')", seconds)


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
        path = next(found, playwright.chromium.executable_path)
        if not Path(path).exists():
            (pytest.fail if os.environ.get("CI") else pytest.skip)(NO_BROWSER)
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser, server):
    """Open a page. Unless `strict` is off, its console must stay clean and it must ask no other origin."""
    contexts, faults = [], []

    def open_page(address, width=1366, dark=False, origin=server, strict=True):
        size = {"width": width, "height": 768}
        contexts.append(browser.new_context(viewport=size, color_scheme="dark" if dark else "light"))
        tab = contexts[-1].new_page()
        tab.on("pageerror", lambda error: faults.append(str(error)))
        if strict:
            tab.on("console", lambda entry: entry.type in ("error", "warning") and faults.append(entry.text))
            own = (origin, "data:", "blob:")
            tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        tab.goto(origin + address)
        page = Visitor(tab)
        if tab.locator("#data").count():
            page.wait()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
