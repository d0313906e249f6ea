// What lies over a plot: points to drag or move by key, and clicks that pick a place.

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const round = (value) => Number(value.toPrecision(4));

export class Handles {
  points = [];
  dragging = false;

  constructor(layer, chart, connection) {
    Object.assign(this, { layer, chart, connection });
    layer.addEventListener("click", (event) => event.target === layer && this.click(event));
  }

  show(frame) {
    this.frame = frame;
    this.layer.classList.toggle("clickable", Boolean(frame.pick || frame.handles?.editable));
    const handles = frame.handles;
    if (!this.dragging && !(handles && this.connection.isChanging(handles.setting))) {
      this.points = handles ? handles.x.map((x, index) => [x, handles.y[index]]) : [];
    }
    this.place();
  }

  place() {
    while (this.layer.children.length > this.points.length) this.layer.lastChild.remove();
    while (this.layer.children.length < this.points.length) this.layer.append(this.button(this.layer.children.length));
    this.points.forEach((point, index) => {
      const [left, top] = this.chart.toPixels(point);
      const button = this.layer.children[index];
      Object.assign(button.style, { left: `${left}px`, top: `${top}px` });
      const keys = `Arrow keys move it${this.frame.handles.editable ? "; Insert copies it; Delete removes it" : ""}.`;
      button.ariaLabel = `${this.frame.handles.label} ${index + 1} at ${point.map(round).join(", ")}. ${keys}`;
    });
  }

  button(index) {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "handle" });
    button.onpointerdown = (event) => {
      button.setPointerCapture(event.pointerId);
      this.dragging = true;
    };
    button.onlostpointercapture = () => (this.dragging = false);
    button.onpointermove = (event) => this.dragging && this.move(index, this.pointer(event));
    button.ondblclick = () => this.edit(index, 1);
    button.onkeydown = (event) => {
      const [left, top] = this.chart.toPixels(this.points[index]);
      const arrow = ARROWS[event.key];
      if (arrow) this.move(index, this.chart.toData([left + 8 * arrow[0], top + 8 * arrow[1]]));
      else if (event.key === "Delete" || event.key === "Backspace") this.edit(index, 1);
      else if (event.key === "Insert") this.edit(index, 0, this.chart.toData([left + 16, top + 16]));
      else return;
      event.preventDefault();
    };
    return button;
  }

  pointer(event) {
    const corner = this.layer.getBoundingClientRect();
    return this.chart.toData([event.clientX - corner.left, event.clientY - corner.top]);
  }

  click(event) {
    if (this.frame?.pick) this.send(this.frame.pick, [this.pointer(event)]);
    else this.edit(this.points.length, 0, this.pointer(event));
  }

  move(index, [x, y]) {
    this.points[index] = [this.frame.handles.vertical ? this.points[index][0] : x, y];
    this.changed();
  }

  edit(index, removed, ...added) {
    if (!this.frame?.handles?.editable) return;
    this.points.splice(index, removed, ...added);
    this.changed();
  }

  changed() {
    this.place();
    this.send(this.frame.handles.setting, this.points);
  }

  send(name, points) {
    this.connection.ask({ action: "change", changes: { [name]: points.map((point) => point.map(round)).join(";") } });
  }
}
