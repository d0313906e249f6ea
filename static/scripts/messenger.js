// The browser's half of `Messenger` in app/live/viewer.py. A hidden tab paints nothing, and so stops its run.
export function render({ model }) {
  let seen = 0;
  const acknowledge = () => model.count > seen + 1 && model.send_msg({ seen: (seen = model.count) });
  model.on("count", () => requestAnimationFrame(acknowledge));
  if (globalThis.explorer) explorer.connect(model);
  else model.send_msg({ action: "sync", seen: (seen = model.count) });
}
