// A page in the browser. It only shows frames and reports what the visitor does: the server decides the rest.
import { Chart, decode, forgetLook } from "./chart.js";
import { Connection } from "./connection.js";
import { Controls } from "./controls.js";
import { asking, presenting, setUpLesson, setUpPresenting } from "./lesson.js";
import { setUpSharing, showShared } from "./share.js";

const data = JSON.parse(document.querySelector("#data").textContent);
const { lesson, revealed, present, ...linked } = Object.fromEntries(new URLSearchParams(location.search));
const bySlot = (kind, make) => new Map([...document.querySelectorAll(`[data-${kind}]`)].map((node) => [node.dataset[kind], make(node)]));
const speed = document.querySelector("#speed");
const watching = () => ({ action: "watch", visible: !document.hidden, speed: speed?.value ?? "normal" });

let query = null; // of the last settings that worked
let playing = true;
let pieces = new Map();
const names = new Map(); // of the pieces that each chart is made of

const connection = new Connection(data.slug, { opening, frame: show, trouble });
const charts = bySlot("chart", (figure) => new Chart(figure, data, connection));
const texts = bySlot("text", (node) => node);
const controls = new Controls(connection, notify);

// What a new session must be told, at first and after a lost connection.
function opening() {
  const changes = query === null ? linked : Object.fromEntries(new URLSearchParams(query));
  const held = document.querySelector("#upload-held")?.hidden === false;
  const first = held ? { ...controls.upload, changes } : { action: "change", changes };
  const paused = !playing && document.querySelector("#run")?.dataset.state === "paused";
  const unusual = document.hidden || watching().speed !== "normal";
  return [first, ...(paused ? [{ action: "pause" }] : []), ...(unusual ? [watching()] : [])];
}

function trouble(text) {
  Object.assign(document.querySelector("#connection"), { hidden: !text, textContent: text });
}

function notify(notices) {
  const box = document.querySelector("#notices");
  box.hidden = !notices.length;
  box.firstChild.replaceChildren(...notices.map((textContent) => Object.assign(document.createElement("p"), { textContent })));
}

function writeAddress() {
  const shared = [query, lesson && `lesson=${encodeURIComponent(lesson)}`, lesson && !asking() && "revealed=1"].filter(Boolean);
  const address = (parts) => `${location.origin}${location.pathname}${parts.length ? "?" : ""}${parts.join("&")}`;
  history.replaceState(null, "", address(presenting() ? [...shared, "present=1"] : shared) + location.hash);
  if (presenting()) connection.ask({ action: "code", link: address(shared) });
}

async function show(frame, answered) {
  if (frame.count === 1) {
    // A session's first frame lists all that there is.
    for (const [kind, slots] of Object.entries({ charts, texts })) {
      frame[kind] = { ...Object.fromEntries([...slots.keys()].map((name) => [name, null])), ...frame[kind] };
    }
  }
  for (const [name, html] of Object.entries(frame.texts ?? {})) {
    if (texts.has(name)) Object.assign(texts.get(name), { hidden: html === null, innerHTML: html ?? "" });
  }
  for (const [name, piece] of Object.entries(frame.pieces)) pieces.set(name, decode(piece));
  if (frame.restarted) for (const chart of charts.values()) chart.trails.clear();
  for (const [name, listed] of Object.entries(frame.charts ?? {})) {
    names.set(name, listed ?? []);
    charts.get(name)?.update(listed?.map((each) => pieces.get(each)));
  }
  pieces = new Map([...names.values()].flat().map((name) => [name, pieces.get(name)]));

  controls.show(frame);
  showShared(frame, answered);
  playing = frame.status?.playing ?? playing;
  if (frame.notices?.length || answered?.changes || answered?.content) notify(frame.notices);
  if (frame.code) Object.assign(document.querySelector("#code"), { src: frame.code, hidden: !presenting() });
  if (frame.query !== undefined && frame.query !== query) {
    query = frame.query;
    clearTimeout(writeAddress.timer); // browsers limit how often the address may change
    writeAddress.timer = setTimeout(writeAddress, 120);
  }
  dispatchEvent(new Event("shown"));
  await paint();
  if (answered) document.body.dataset.answered = answered.id;
}

// Charts in view are painted now; the others one at a time, once the frames have stopped coming.
function paint() {
  const stale = [...charts.values()].filter((chart) => chart.stale && !chart.figure.hidden);
  clearTimeout(paint.timer);
  paint.timer = setTimeout(async () => {
    await [...charts.values()].find((chart) => chart.stale && !chart.figure.hidden)?.paint().then(paint);
  }, 200);
  return Promise.all(stale.filter((chart) => chart.inView).map((chart) => chart.paint()));
}

addEventListener("scroll", paint, { passive: true });
addEventListener("restyle", () => {
  forgetLook();
  for (const chart of charts.values()) chart.stale = Boolean(chart.pieces);
  paint();
});
document.addEventListener("visibilitychange", () => connection.ask(watching()));
speed?.addEventListener("change", () => connection.ask(watching()));
document.querySelector("#notices button").onclick = () => notify([]);

Bokeh.set_log_level("error");
setUpSharing(connection, charts);
setUpLesson(data.lesson, Number(lesson), Boolean(revealed), connection);
setUpPresenting(Boolean(present), writeAddress);
document.body.classList.add("busy");
connection.open();
// The plots in view are built while the server computes their contents.
for (const chart of charts.values()) if (chart.inView) chart.embedded = chart.embed();

window.explorer = { charts, connection }; // for the browser tests and benchmarks
