// The lesson bar and presenter mode. The steps are data, in static/lesson.toml.

const root = document.documentElement;
const part = (name) => document.querySelector(`#lesson-${name}`);
const narrow = () => matchMedia("(max-width: 860px)").matches;
export const presenting = () => root.classList.contains("presenting");

export const asking = () => root.classList.contains("asking");
export const concealed = new Set(); // labels of the layers that would give the answer away

export function setUpLesson(steps, number, revealed, connection) {
  const step = steps[number - 1];
  if (!step) return;
  root.classList.add("lesson");
  document.querySelector("#lesson").hidden = false;
  part("title").textContent = `Step ${number} of ${steps.length} · ${step.title}`;
  part("ask").textContent = step.ask;
  part("back").disabled = number === 1;
  const show = (answer) => {
    root.classList.toggle("asking", !answer);
    part("answer").textContent = answer ? step.answer : "";
    part("next").textContent = !answer ? "Reveal →" : number < steps.length ? "Next →" : "Finish";
    concealed.clear();
    if (!answer) step.conceal?.forEach((label) => concealed.add(label));
    if (step.anchor && !narrow()) addEventListener("shown", () => document.getElementById(step.anchor).scrollIntoView(), { once: true });
  };
  // On a phone the question and its demonstration do not fit one screen, so the question moves down to it.
  if (step.anchor && narrow()) {
    document.getElementById(step.anchor).before(document.querySelector("#lesson"));
    addEventListener("shown", () => document.querySelector("#lesson").scrollIntoView(), { once: true });
  }
  show(revealed);
  const go = (to) => (location.href = to > steps.length ? "./" : `lesson/${to}${presenting() ? "?present=1" : ""}`);
  part("back").onclick = () => go(number - 1);
  part("next").onclick = () => {
    if (!asking()) return go(number + 1);
    show(true);
    connection.ask({ action: "change", changes: { ...step.reveal } });
  };
  addEventListener("keydown", (event) => {
    const taken = event.defaultPrevented || event.altKey || event.metaKey || event.target.closest("input, select, textarea, dialog");
    const name = { ArrowRight: "next", ArrowLeft: "back" }[event.key];
    if (name && !taken) part(name).click();
  });
}

export function setUpPresenting(wanted, changed) {
  const button = document.querySelector("#present");
  const set = (on) => {
    root.classList.toggle("presenting", on);
    button.ariaPressed = String(on);
    document.querySelector("#code").hidden = true;
    const side = document.querySelector(".side");
    if (side) side.open = !on && !narrow();
  };
  set(wanted);
  button.onclick = () => {
    set(!presenting());
    dispatchEvent(new Event("restyle"));
    changed();
  };
}
