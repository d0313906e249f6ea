// What lies over a plot: points to drag or move by key, and clicks that pick a place.
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const round = (value) => Number(value.toPrecision(4));

class Handles {
  points = [];

  constructor(layer, live, send) {
    Object.assign(this, { layer, live, send });
  }

  // The server's places wait until the visitor has let go, since they may answer an earlier move.
  show(frame) {
    this.frame = frame;
    if (!this.dragging && !this.moved) this.points = frame.handles?.x.map((x, index) => [x, frame.handles.y[index]]) ?? [];
    this.place();
  }

  get scales() {
    return [this.live.view.frame.x_scale, this.live.view.frame.y_scale];
  }

  toPixels = (point) => this.scales.map((scale, axis) => scale.compute(point[axis]));
  toData = (pixels) => this.scales.map((scale, axis) => Math.min(scale.source_range.max, Math.max(scale.source_range.min, scale.invert(pixels[axis]))));
  inside = (point) => this.scales.every(({ source_range: { min, max } }, axis) => point[axis] >= min && point[axis] <= max);

  place() {
    while (this.layer.children.length > this.points.length) this.layer.lastChild.remove();
    while (this.layer.children.length < this.points.length) this.layer.append(this.button(this.layer.children.length));
    this.points.forEach((point, index) => {
      const [left, top] = this.toPixels(point), button = this.layer.children[index], { label, editable } = this.frame.handles;
      Object.assign(button.style, { left: `${left}px`, top: `${top}px`, display: this.inside(point) ? "" : "none" });
      button.ariaLabel = `${label} ${index + 1} at ${point.map(round).join(", ")}. Arrow keys move it${editable ? "; Insert copies it; Delete removes it" : ""}.`;
    });
  }

  button(index) {
    const button = Object.assign(document.createElement("button"), { type: "button", className: "handle" });
    button.onpointerdown = (event) => (button.setPointerCapture(event.pointerId), (this.dragging = true));
    button.onlostpointercapture = () => ((this.dragging = false), this.show(this.frame));
    button.onpointermove = ({ clientX, clientY }) => {
      const corner = this.layer.getBoundingClientRect();
      if (this.dragging) this.move(index, this.toData([clientX - corner.left, clientY - corner.top]));
    };
    button.ondblclick = () => this.frame.handles.editable && this.edit(index, 1);
    button.onkeydown = (event) => {
      const [left, top] = this.toPixels(this.points[index]), arrow = ARROWS[event.key], { editable } = this.frame.handles;
      if (arrow) this.move(index, this.toData([left + 8 * arrow[0], top + 8 * arrow[1]]));
      else if (editable && ["Delete", "Backspace"].includes(event.key)) this.edit(index, 1);
      else if (editable && event.key === "Insert") this.edit(index, 0, this.toData([left + 16, top + 16]));
      else return;
      event.preventDefault();
    };
    return button;
  }

  click(point) {
    if (!this.inside(point)) return;
    if (this.frame.pick) this.send({ [this.frame.pick]: point.map(round).join() });
    else if (this.frame.handles?.editable) this.edit(this.points.length, 0, point);
  }

  move(index, [x, y]) {
    this.edit(index, 1, [this.frame.handles.editable ? x : this.points[index][0], y]);
  }

  edit(...splice) {
    this.points.splice(...splice);
    this.place();
    this.send({ points: this.points.map((point) => point.map(round)).join(";") });
    clearTimeout(this.moved);
    this.moved = setTimeout(() => ((this.moved = null), this.show(this.frame)), 700);
  }
}
