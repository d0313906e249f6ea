"""In a real browser: each page's first plot, each widget to paint, frames a second, and downloads."""

import shutil
import statistics
import sys
import time

from playwright.sync_api import sync_playwright

from bkapp.pages import SLUGS
from tests.conftest import running_server

# Resolves just after the browser has drawn the next answer.
PAINTED = """const painted = async () => {
  await new Promise((resume) => addEventListener("answered", resume, { once: true }));
  await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  return performance.now();
};"""
# Three values of each slider and menu, none of them cached; then back. Each is set as its widget sets it.
WIDGETS = f"""async () => {{ {PAINTED}
  const times = {{}};
  const slots = Bokeh.index.roots.filter((view) => view.el.parentElement?.dataset.control);
  for (const view of slots) {{
    const name = view.el.parentElement.dataset.control, [box, slider] = view.model.children ?? [view.model];
    if (!view.model.visible || !(slider || box.options)) continue;
    const held = box.value, options = (box.options ?? []).map((each) => [each].flat()[0]);
    const {{ start, end, step }} = slider ?? {{}};
    const place = (share) => start + Math.round((share * (end - start)) / step) * step;
    view.el.scrollIntoView({{ block: "nearest" }});
    const others = options.filter((each) => each != held).slice(0, 3);
    for (const value of slider ? [0.31, 0.47, 0.63].map(place) : others) {{
      await new Promise((resume) => setTimeout(resume, 250));
      if ((slider ?? box).value === value) continue;
      const began = performance.now();
      (slider ?? box).value = value;
      (times[name] ??= []).push((await painted()) - began);
    }}
    if (box.value !== held) (box.value = held), await painted();
  }}
  return times;
}}"""
RUN = f"""async () => {{ {PAINTED}
  if (document.querySelector("#run")?.hidden ?? true) return null;
  const host = document.querySelector("[data-text=badge] > *");
  const badge = () => host.shadowRoot.querySelector(".badge").textContent;
  const {{ data }} = Bokeh.index.roots.find((view) => view.model.name === "Messenger").model;
  const began = performance.now(), first = data.count;
  explorer.send({{ action: "change", changes: {{ seed: 77 }} }});
  await painted();
  while (badge().includes("provisional") && performance.now() < began + 6000)
    await new Promise((resume) => setTimeout(resume, 10));
  return [(performance.now() - began) / 1000, data.count - first, badge()];
}}"""


def measure(browser, address, slug):
    tab = browser.new_context(viewport={"width": 1366, "height": 768}).new_page()
    tab.add_init_script(f"{PAINTED} window.first = painted();")
    tab.goto(address + slug, wait_until="domcontentloaded")
    print(f"/{slug}: first plot {tab.evaluate('() => first') / 1000:.2f} s with an empty cache (at most 2.5)")
    if run := tab.evaluate(RUN):
        seconds, frames, state = run
        print(f"  a new seed: “{state}” after {seconds:.1f} s, {frames / seconds:.1f} frames/s")
        tab.click("#share-open")
        for kind in ("nc", "svg", "png"):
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
            f"  widget to paint: median {statistics.median(every):.0f} ms of {len(every)} (at most 150); "
            f"slowest {listed}"
        )
    tab.context.close()


if __name__ == "__main__":
    with running_server("--warm", "--workers=2") as (address, _), sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for slug in sys.argv[1:] or SLUGS:
            measure(browser, address, slug)
