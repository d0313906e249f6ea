// One chart: a copy of the plot in app/charts/plot.py, filled from the pieces of app/charts/wire.py.
import { Handles } from "./handles.js";
import { fillLegend } from "./legend.js";
import { concealed } from "./lesson.js";

const TRAIL = 800; // points
const scaled = (axis, value) => (axis.log ? Math.log10(value) : value);

export const bytes = (text) => Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));

export function decode(piece) {
  if (piece.kind === "image") piece.values = bytes(piece.values);
  else if (piece.colour) for (const key of "xy") piece[key] = new Float32Array(bytes(piece[key]).buffer);
  return piece;
}

// Canvases cannot read CSS variables, so each colour is resolved once for the theme.
let look = null;
export const forgetLook = () => (look = null);

function currentLook() {
  const zoom = parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
  return (look ??= { zoom, font: getComputedStyle(document.body).fontFamily, colours: new Map() });
}

function colour(name) {
  if (!look.colours.has(name)) {
    const probe = document.body.appendChild(document.createElement("span"));
    probe.style.color = `var(--${name})`;
    look.colours.set(name, getComputedStyle(probe).color);
    probe.remove();
  }
  return look.colours.get(name);
}

export class Chart {
  pieces = null;
  trails = new Map();
  shown = {};
  stale = false;

  constructor(figure, data, connection) {
    Object.assign(this, { figure, data });
    this.handles = new Handles(figure.querySelector(".handles"), this, connection);
  }

  get inView() {
    const { top, bottom } = this.figure.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  }

  // Take new pieces. Painting is separate, since a chart that is out of view can wait.
  update(pieces) {
    this.figure.hidden = !pieces;
    if (!pieces) return;
    const [frame, summary, ...all] = pieces;
    const layers = all.filter((layer) => !concealed.has(layer.label));
    this.pieces = { frame, layers: layers.map((layer) => (layer.trail ? this.extendTrail(layer) : layer)) };
    this.figure.classList.toggle("square", frame.square);
    const caption = this.figure.querySelector("figcaption");
    if (caption.textContent !== frame.title) caption.textContent = frame.title;
    this.figure.querySelector(".plot").ariaLabel = summary.text;
    fillLegend(this.figure.querySelector(".legend"), layers, this.data.maps);
    this.stale = true;
  }

  extendTrail(layer) {
    const last = this.trails.get(layer.label + layer.colour);
    if (last?.newest === layer) return last;
    const joined = (key) => Float32Array.of(...(last?.[key] ?? []), ...layer[key]).slice(-TRAIL);
    const trail = { ...layer, x: joined("x"), y: joined("y"), newest: layer };
    this.trails.set(layer.label + layer.colour, trail);
    return trail;
  }

  async paint() {
    this.stale = false;
    await (this.embedded ??= this.embed());
    const { frame, layers } = this.pieces;
    const restyled = this.look !== currentLook();
    if (restyled) this.style();
    const axes = JSON.stringify([frame.x, frame.y]);
    if (axes !== this.axes) this.setAxes(frame);
    const rescaled = this.logs !== `${frame.x.log}${frame.y.log}`;
    Object.assign(this, { axes, logs: `${frame.x.log}${frame.y.log}` });
    for (const kind of ["image", "area", "line", "points", "labels"]) {
      const chosen = layers.filter((layer) => layer.kind === kind);
      const last = this.shown[kind] ?? [];
      const same = chosen.length === last.length && chosen.every((layer, index) => layer === last[index]);
      if (!same || (chosen.length && (restyled || rescaled))) this.fill(kind, chosen, frame);
      this.shown[kind] = chosen;
    }
    await this.view.ready;
    this.handles.show(frame);
  }

  async embed() {
    const views = await Bokeh.embed.embed_item(structuredClone(this.data.plot), this.figure.querySelector(".plot"));
    this.view = [...views][0];
    this.plot = this.view.model;
    this.renderers = Object.fromEntries(this.plot.renderers.map((renderer) => [renderer.name, renderer]));
    this.lines = { x: this.plot.below[0], y: this.plot.left[0] };
    this.tickers = { x: this.lines.x.ticker, y: this.lines.y.ticker };
    this.view.repainted.connect(() => this.handles.frame && this.handles.place());
  }

  style() {
    const { zoom, font } = (this.look = currentLook());
    const size = (pixels) => `${Math.round(pixels * zoom)}px`;
    for (const line of Object.values(this.lines)) {
      line.setv({
        axis_line_color: colour("muted"), major_tick_line_color: colour("muted"),
        axis_label_text_color: colour("quiet"), axis_label_text_font: font, axis_label_text_font_size: size(12),
        major_label_text_color: colour("quiet"), major_label_text_font: font, major_label_text_font_size: size(11),
      });
    }
    this.renderers.labels.glyph.setv({ text_font: { value: font }, text_font_size: { value: size(11) } });
  }

  setAxes(frame) {
    for (const key of "xy") {
      const axis = frame[key];
      this.plot[`${key}_range`].setv({ start: scaled(axis, axis.lower), end: scaled(axis, axis.upper) });
      const ticks = new Map(axis.ticks?.map(([place, label]) => [scaled(axis, place), label]));
      const line = this.lines[key];
      if (line.axis_label !== axis.label) line.axis_label = axis.label;
      if (!axis.ticks && line.ticker === this.tickers[key]) continue;
      const ticker = axis.ticks ? new Bokeh.Models.FixedTicker({ ticks: [...ticks.keys()] }) : this.tickers[key];
      line.setv({ ticker, major_label_overrides: ticks });
    }
  }

  fill(kind, layers, frame) {
    const { zoom } = this.look;
    const along = (key) => (layer) => (frame[key].log ? layer[key].map(Math.log10) : layer[key]);
    const each = (value) => layers.map(value);
    const eachPoint = (value) => layers.flatMap((layer) => Array(layer.x.length).fill(value(layer)));
    const allPoints = (key) => layers.flatMap((layer) => [...along(key)(layer)]);
    const tint = (layer) => colour(layer.colour);
    const strokes = () => ({ x: each(along("x")), y: each(along("y")), colour: each(tint), alpha: each((layer) => layer.alpha) });
    const places = () => ({ x: allPoints("x"), y: allPoints("y"), colour: eachPoint(tint) });
    const edge = (layer) => (layer.marker === "x" ? tint(layer) : layer.size < 6 ? null : colour(layer.colour === "white" ? "black" : "card"));
    const columns = {
      area: strokes,
      line: () => ({ ...strokes(), width: each((layer) => layer.width * zoom), dash: each((layer) => layer.dash.map((length) => Math.round(length * zoom))) }),
      points: () => ({
        ...places(), edge: eachPoint(edge), alpha: eachPoint((layer) => layer.alpha), size: eachPoint((layer) => layer.size * zoom),
        marker: eachPoint((layer) => layer.marker), width: eachPoint((layer) => (layer.marker === "x" ? 2 : 1)),
      }),
      labels: () => ({ ...places(), text: layers.flatMap((layer) => layer.texts), align: eachPoint((layer) => layer.align) }),
      image: () => this.imageColumns(layers, along),
    };
    this.renderers[kind].data_source.data = columns[kind]();
  }

  imageColumns(images, along) {
    const glyph = this.renderers.image.glyph;
    if (images.length && this.map !== images[0].colours) {
      this.map = images[0].colours;
      glyph.color_mapper.palette = [...this.data.maps[this.map], "#00000000"];
    }
    const { ndarray } = Bokeh.require("core/util/ndarray");
    const [xs, ys] = ["x", "y"].map((key) => images.map(along(key)));
    return {
      image: images.map((image) => ndarray(image.values, { dtype: "uint8", shape: image.shape })),
      x: xs.map(([start]) => start), width: xs.map(([start, end]) => end - start),
      y: ys.map(([start]) => start), height: ys.map(([start, end]) => end - start),
    };
  }

  toPixels([x, y]) {
    const { frame } = this.pieces;
    return [this.view.frame.x_scale.compute(scaled(frame.x, x)), this.view.frame.y_scale.compute(scaled(frame.y, y))];
  }

  toData(pixels) {
    return ["x", "y"].map((key, index) => {
      const axis = this.pieces.frame[key];
      const value = this.view.frame[`${key}_scale`].invert(pixels[index]);
      const [low, high] = [Math.min(axis.lower, axis.upper), Math.max(axis.lower, axis.upper)];
      return Math.min(high, Math.max(low, axis.log ? 10 ** value : value));
    });
  }
}
