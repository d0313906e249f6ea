// A chart's key, as HTML under the plot, where it wraps on a phone and covers no data.

const MARKERS = { circle: "●", square: "■", triangle: "▲", diamond: "◆", star: "★", x: "✕" };

function element(tag, attributes = {}, ...children) {
  const isSvg = ["svg", "line", "rect", "text"].includes(tag);
  const node = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function swatch(layer) {
  // White and black are for marks over an image, and would vanish on one of the two themes.
  const colour = `var(--${["white", "black"].includes(layer.colour) ? "ink" : layer.colour})`;
  const shapes = {
    line: () => element("line", { x2: 24, y1: 6, y2: 6, stroke: colour, "stroke-width": Math.max(1.5, layer.width), "stroke-dasharray": layer.dash.join(" "), opacity: Math.max(0.5, layer.alpha) }),
    area: () => element("rect", { width: 14, height: 12, rx: 2, fill: colour, opacity: Math.max(0.25, layer.alpha) }),
    points: () => element("text", { x: 7, y: 10, "text-anchor": "middle", "font-size": layer.size < 5 ? 7 : 12, fill: colour }, MARKERS[layer.marker]),
  };
  return element("svg", { width: layer.kind === "line" ? 24 : 14, height: 12, "aria-hidden": true }, shapes[layer.kind]());
}

function colourBar(layer, maps) {
  const stops = maps[layer.colours].filter((_, index) => index % 23 === 0);
  const bar = element("i", { style: `background: linear-gradient(90deg, ${stops})` });
  const [low, high] = layer.limits.map((limit) => String(Number(limit.toPrecision(3))));
  return element("span", { class: "scale" }, element("span", {}, low), bar, element("span", {}, high), layer.label);
}

export function fillLegend(legend, layers, maps) {
  const listed = new Map(layers.filter((layer) => layer.label && layer.kind !== "labels").map((layer) => [layer.label, layer]));
  const signature = JSON.stringify([...listed.values()].map((layer) => [layer.label, layer.colour, layer.dash, layer.limits]));
  if (legend.signature === signature) return;
  legend.signature = signature;
  const entry = (layer) => (layer.kind === "image" ? colourBar(layer, maps) : element("span", {}, swatch(layer), layer.label));
  legend.replaceChildren(...[...listed.values()].map(entry));
}
