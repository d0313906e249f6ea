"""In a real browser: each page's first plot, each widget to paint, frames a second, and downloads."""

import shutil
import statistics
import sys
import time

from playwright.sync_api import sync_playwright

from bkapp.pages import SLUGS
from tests.conftest import running_server

# Resolves just after the browser has drawn the answer to the last request.
PAINTED = """const painted = async () => {
  const { dataset } = document.body;
  const answered = () => dataset.answered && dataset.answered == explorer.connection.serial;
  while (!answered()) await new Promise((resume) => setTimeout(resume, 2));
  await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  return performance.now();
};"""
FIRST = f"async () => {{ {PAINTED} return painted(); }}"
# Three values near the present one, none of them cached; then back.
WIDGETS = f"""async () => {{ {PAINTED}
  const times = {{}};
  for (const field of document.querySelectorAll("[data-control]:not([hidden])")) {{
    const input = field.querySelector("[name]"), slider = field.querySelector("[type=range]");
    const held = input.value, options = [...(input.options ?? [])].map((option) => option.value);
    const values = slider ? [0.31, 0.47, 0.63] : options.filter((value) => value != held).slice(0, 3);
    field.scrollIntoView({{ block: "nearest" }});
    for (const value of values) {{
      await new Promise((resume) => setTimeout(resume, 250));
      const began = performance.now();
      if (slider) slider.value = +slider.min + value * (slider.max - slider.min); else input.value = value;
      (slider ?? input).dispatchEvent(new Event(slider ? "input" : "change"));
      (times[input.name] ??= []).push((await painted()) - began);
    }}
    input.value = held;
    input.dispatchEvent(new Event("change"));
    await painted();
  }}
  return times;
}}"""
RUN = """async () => {
  const { connection } = explorer, bar = document.querySelector("#run");
  if (!bar || bar.hidden) return null;
  let frames = 0, bytes = 0;
  connection.link.properties.frame.change.connect(() => (frames++, (bytes += connection.link.frame.length)));
  const began = performance.now();
  connection.ask({ action: "change", changes: { seed: 77 } });
  while (connection.asked || !bar.dataset.state.endsWith("converged"))
    await new Promise((resume) => setTimeout(resume, 10));
  return [(performance.now() - began) / 1000, frames, bytes, bar.dataset.state];
}"""


def measure(browser, address, slug):
    tab = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    tab.goto(address + slug, wait_until="domcontentloaded")
    print(f"/{slug}: first plot {tab.evaluate(FIRST) / 1000:.2f} s with an empty cache (target 3 s)")
    if run := tab.evaluate(RUN):
        seconds, frames, size, state = run
        print(
            f"  a new seed: {state} in {seconds:.1f} s, "
            f"{frames / seconds:.1f} frames/s, {size / seconds / 1e3:.0f} kB/s"
        )
        tab.click("#share-open")
        for kind in ("csv", "nc", "svg", "png"):
            began = time.perf_counter()
            with tab.expect_download():
                tab.click(f"[data-export={kind}]")
            print(f"  {kind} {time.perf_counter() - began:.2f} s", end="\n" if kind == "png" else "")
        tab.keyboard.press("Escape")
    times = tab.evaluate(WIDGETS)
    if every := [each for found in times.values() for each in found]:
        slowest = sorted(times, key=lambda name: -max(times[name]))[:3]
        listed = ", ".join(f"{name} {max(times[name]):.0f}" for name in slowest)
        print(
            f"  widget to paint: median {statistics.median(every):.0f} ms of {len(every)} (target 150); "
            f"slowest {listed}"
        )
    tab.context.close()


if __name__ == "__main__":
    with running_server("--warm", "--workers=2") as (address, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for slug in sys.argv[1:] or SLUGS:
            measure(browser, address, slug)
