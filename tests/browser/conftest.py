import os
import shutil
from pathlib import Path
from urllib.parse import urljoin

import numpy as np
import pytest
from playwright.sync_api import sync_playwright

NO_BROWSER = (
    "NO BROWSER, so the browser tests did not run. Install Chromium, or run: playwright install chromium"
)
# The server answers in order, so the answer to this comes after those to all that went before.
SETTLE = """async () => {
  const id = String(Math.random()).slice(2, 12), deadline = performance.now() + 90_000;
  for (let turn = 0; document.body.dataset.answered !== id; turn++) {
    if (performance.now() > deadline) throw new Error("no answer");
    if (turn % 200 === 0) explorer.send({ action: "sync", id });
    await new Promise((resume) => setTimeout(resume, 10));
  }
}"""
LAYER = """async ([name, label]) => {
  const { live } = document.querySelector(`[data-chart=${name}] > *`);
  await live.paint();
  const shown = live.view.model.renderers.filter((each) => each.visible);
  const found = shown.find((each) => each.tags[0] === label);
  if (!found) throw new Error(`${name} has only ${shown.map((each) => each.tags[0])}`);
  const { x, y, left, right, top, image } = found.data_source.data;
  if (image) return [[...image[0]], []];
  return top ? [[...left].map((each, index) => (each + right[index]) / 2), [...top]] : [[...x], [...y]];
}"""
TEXT = """(node) => [...node.querySelector(":scope > *").shadowRoot.children]
  .filter((each) => !each.matches("style, link")).map((each) => each.textContent).join("")"""


class Visitor:
    """A page in the browser, driven through its real widgets."""

    def __init__(self, tab):
        self.tab = tab

    def wait(self, condition=None, seconds=90):
        """For a script's condition or a function's; by default, until every change has been painted."""
        if condition is None:
            self.wait("document.body.dataset.answered")
            return self.tab.evaluate(SETTLE)
        # Playwright's own polling evaluates text, which the page's security policy forbids.
        for _ in range(seconds * 20):
            if condition() if callable(condition) else self.tab.evaluate(f"() => Boolean({condition})"):
                return None
            self.tab.wait_for_timeout(50)
        raise TimeoutError(condition)

    def widget(self, name):
        slot = self.tab.locator(f"[data-control={name.replace('-', '_')}]").first
        slot.evaluate(
            "node => { while ((node = node.parentElement)) if (node.tagName == 'DETAILS') node.open = true }"
        )
        return slot.locator("input, select").first

    def value(self, name):
        """As it is shown: a menu gives its label."""
        return self.widget(name).input_value()

    def set(self, name, value):
        """A menu takes a label."""
        widget = self.widget(name)
        if isinstance(value, bool):
            widget.set_checked(value)
        elif widget.evaluate("node => node.tagName") == "SELECT":
            widget.select_option(label=value)
        else:
            widget.fill(str(value))
            widget.press("Enter")
        self.wait()

    def click(self, label):
        self.tab.get_by_role("button", name=label, exact=True).click()
        self.wait()

    def upload(self, name, content):
        self.tab.evaluate("() => { document.body.dataset.answered = '' }")
        content = content.encode() if isinstance(content, str) else content
        self.tab.set_input_files(
            "[data-upload] input", {"name": name, "mimeType": "text/csv", "buffer": content}
        )
        self.wait()

    def layer(self, chart, label):
        """x and y of an element, read back from the Bokeh data source that is painted."""
        return tuple(np.array(values, dtype=float) for values in self.tab.evaluate(LAYER, [chart, label]))

    def plot(self, chart, script):
        """The result of a function of the chart's Bokeh view."""
        slot = self.tab.locator(f"[data-chart={chart}] > *").first
        slot.scroll_into_view_if_needed()
        return slot.evaluate(f"async ({{ live }}) => {{ await live.paint(); return ({script})(live.view) }}")

    def spot(self, chart, x, y):
        """Where a point of a chart is on the screen."""
        pixels = f"[left + frame.x_scale.compute({x}), top + frame.y_scale.compute({y})]"
        corner = "const { left, top } = el.getBoundingClientRect()"
        return self.plot(chart, f"({{ el, frame }}) => {{ {corner}; return {pixels} }}")

    def text(self, slot):
        return self.tab.locator(f"[data-text={slot}]").evaluate(TEXT)

    def notices(self):
        return self.tab.locator("#notices p").all_text_contents()

    def steps(self):
        return int(self.tab.locator(".figures dd").first.text_content().replace(",", ""))

    def wait_finished(self, seconds=180):
        self.wait()
        self.wait(lambda: "provisional" not in self.text("badge"), seconds)

    def share(self, part="link"):
        if not self.tab.locator("#share").is_visible():
            self.click("Share")
        found = self.tab.locator(f"#share-{part}")
        return found.input_value() if part in ("link", "frame") else found.locator("pre").text_content()

    def download(self, kind):
        with self.tab.expect_download() as download:
            self.tab.click(f"[data-export={kind}]")
        return download.value.path()


@pytest.fixture(scope="module")
def browser():
    """Stopped after each file, since its event loop would stop other tests from running theirs."""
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

    def open_page(address, width=1366, dark=False, origin=server, strict=True, height=768, **more):
        size = {"width": width, "height": height}
        contexts.append(browser.new_context(viewport=size, color_scheme="dark" if dark else "light", **more))
        tab = contexts[-1].new_page()
        tab.on("pageerror", lambda error: faults.append(str(error)))
        if strict:
            tab.on("console", lambda entry: entry.type in ("error", "warning") and faults.append(entry.text))
            own = (origin, "data:", "blob:")
            tab.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        tab.goto(urljoin(origin, address))
        page = Visitor(tab)
        if tab.locator("#page-data").count():
            page.wait()
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
