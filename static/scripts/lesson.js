// The lesson bar and presenter mode. The steps are data, in static/lesson.toml.

const root = document.documentElement;
const part = (name) => document.querySelector(`#lesson-${name}`);
export const presenting = () => root.classList.contains("presenting");

export function setUpLesson(steps, number, connection) {
  const step = steps[number - 1];
  if (!step) return;
  root.classList.add("lesson", "asking");
  document.querySelector("#lesson").hidden = false;
  part("title").textContent = `Step ${number} of ${steps.length} · ${step.title}`;
  part("ask").textContent = step.ask;
  part("next").textContent = "Reveal →";
  if (step.anchor) addEventListener("shown", () => document.getElementById(step.anchor).scrollIntoView(), { once: true });
  part("back").disabled = number === 1;
  const go = (to) => (location.href = to > steps.length ? "./" : `lesson/${to}${presenting() ? "?present=1" : ""}`);
  part("back").onclick = () => go(number - 1);
  part("next").onclick = () => {
    if (!root.classList.contains("asking")) return go(number + 1);
    root.classList.remove("asking");
    part("answer").textContent = step.answer;
    part("next").textContent = number < steps.length ? "Next →" : "Finish";
    if (step.reveal) connection.ask({ action: "change", changes: { ...step.reveal } });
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
    if (side) side.open = !on && !matchMedia("(max-width: 860px)").matches;
  };
  set(wanted);
  button.onclick = () => {
    set(!presenting());
    dispatchEvent(new Event("restyle"));
    changed();
  };
}
