// Widgets: they send what the visitor does, and show what the server made of it.

const all = (selector) => [...document.querySelectorAll(selector)];

export class Controls {
  upload = null; // kept here, to be sent again if the connection drops

  constructor(connection, notify) {
    Object.assign(this, { connection, notify });
    this.fields = all("[data-control]").map((field) => ({
      field, name: field.dataset.control, input: field.querySelector("[name]"), slider: field.querySelector("[type=range]"),
      declared: [...field.querySelectorAll("option")],
    }));
    for (const each of this.fields) this.wire(each);
    document.addEventListener("click", ({ target }) => {
      const { changes, action } = target.closest("button")?.dataset ?? {};
      if (changes) this.change(JSON.parse(changes));
      if (action) connection.ask({ action });
    });
    const file = document.querySelector("#upload");
    file?.addEventListener("change", () => file.files[0] && this.send(file.files[0]).then(() => (file.value = "")));
    document.querySelector("#paste-read")?.addEventListener("click", () => {
      this.send(new File([document.querySelector("#paste").value], "pasted.txt"));
    });
  }

  change(changes) {
    this.connection.ask({ action: "change", changes });
  }

  wire({ field, name, input, slider }) {
    input.addEventListener("input", () => (input.typing = !["checkbox", "select-one"].includes(input.type)));
    input.addEventListener("blur", () => (input.typing = false));
    input.addEventListener("change", () => {
      input.typing = false;
      this.change({ [name]: input.type === "checkbox" ? input.checked : input.value });
    });
    if (!slider) return;
    const { lower, upper, scale } = slider.dataset;
    const [min, max] = [lower, upper].map((bound) => (scale === "log" ? Math.log10(bound) : Number(bound)));
    const step = scale === "integer" ? 1 : scale === "log" ? (max - min) / 120 : 10 ** Math.floor(Math.log10((max - min) / 40));
    Object.assign(slider, { min, max, step });
    slider.addEventListener("input", () => {
      const value = scale === "log" ? Number((10 ** slider.value).toPrecision(2)) : Number(slider.value);
      input.value = slider.ariaValueText = Math.min(upper, Math.max(lower, value));
      this.change({ [name]: input.value });
    });
    field.querySelector(".shrink")?.addEventListener("click", ({ target }) => this.shrink(target, slider));
  }

  // Slide down to the lower bound, slowly at first, where there is most to see.
  shrink(button, slider) {
    const stop = () => (clearInterval(this.shrinking), (button.ariaPressed = "false"));
    if (button.ariaPressed === "true") return stop();
    button.ariaPressed = "true";
    const share = () => (slider.value - slider.min) / (slider.max - slider.min);
    if (share() < 0.3) slider.value = slider.max;
    slider.addEventListener("pointerdown", stop, { once: true });
    this.shrinking = setInterval(() => {
      slider.stepDown(share() > 0.6 ? 1 : 3);
      if (share() < 0.02) (slider.value = slider.min), stop();
      slider.dispatchEvent(new Event("input"));
    }, 130);
  }

  async send(file) {
    const field = document.querySelector(".upload");
    const { limit, advice } = field.dataset;
    if (file.size > limit) {
      return this.notify([`${file.name} is larger than the limit of ${limit / 1e6} MB. ${advice}`]);
    }
    const reader = new FileReader();
    field.classList.add("busy");
    await new Promise((done) => ((reader.onloadend = done), reader.readAsDataURL(file)));
    field.classList.remove("busy");
    if (reader.error) return this.notify([`${file.name} could not be read.`]);
    this.upload = { action: "upload", name: file.name, content: reader.result.split(",")[1] ?? "" };
    this.connection.ask(this.upload);
  }

  show(frame) {
    for (const { field, name, input, slider, declared } of this.fields) {
      const control = frame.controls?.[name];
      if (control !== undefined) {
        field.hidden = control?.hidden ?? false;
        const held = input.value;
        if (input.tagName === "SELECT") {
          input.replaceChildren(...(control?.options?.map(([value, label]) => new Option(label, value ?? "")) ?? declared));
          input.value = held;
        } else input.placeholder = control?.placeholder || (slider ? "auto" : "");
      }
      if (!frame.settings || input.typing || this.connection.isChanging(name)) continue;
      const value = frame.settings[name];
      if (input.type === "checkbox") input.checked = value === "true";
      else input.value = slider && value ? Number(value) : value;
      const number = parseFloat(value || input.placeholder);
      if (slider && Number.isFinite(number) && slider.ariaValueText !== String(number)) {
        slider.value = slider.dataset.scale === "log" ? Math.log10(number) : number;
        slider.ariaValueText = number;
      }
    }
    const held = document.querySelector("#upload-held");
    if (held && frame.settings) {
      held.hidden = !frame.upload;
      held.firstChild.textContent = frame.upload ?? "";
    }
    if ("status" in frame) this.showStatus(frame.status);
  }

  showStatus(status) {
    const bar = document.querySelector("#run");
    if (!bar || (bar.hidden = !status)) return;
    bar.dataset.state = status.state;
    const set = (node, text) => node.textContent !== text && (node.textContent = text);
    for (const node of all("[data-status]")) set(node, status[node.dataset.status]);
    const toggle = document.querySelector("#run-toggle");
    toggle.dataset.action = status.playing ? "pause" : "run";
    set(toggle, status.playing ? "Pause" : "Run");
  }
}
