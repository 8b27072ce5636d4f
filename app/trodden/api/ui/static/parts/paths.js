// Draws a tree of memories. The thin line is a link's confidence; the band worn in beneath it is its path value.

import { fill, h, svg } from "../dom.js";

const LANE = 6;

/** A link has a value for each kind of question and each direction. The one furthest from zero is drawn. */
export const pathValue = (link) =>
  link.path_value.reduce((most, { value }) => (Math.abs(value) > Math.abs(most) ? value : most), 0);

function strokes(d, confidence, value) {
  const gap = confidence < 0.8 && `${1 + 10 * confidence ** 2} ${3 + 6 * (1 - confidence)}`;
  return [
    value !== 0 &&
      svg("path", { d, class: value > 0 ? "trodden" : "avoided", "stroke-width": 7 + 15 * Math.abs(value) }),
    svg("path", { d, class: confidence === undefined ? "mention" : "link", "stroke-dasharray": gap }),
  ];
}

function curve(from, to, frame, lane) {
  const [x, y] = [to.left - frame.left, to.top + to.height / 2 - frame.top];
  if (to.left < from.right) {
    // On a narrow screen the tree is an outline, and each path has a lane of its own in the margin.
    const margin = to.left - 16 - lane * LANE - frame.left;
    return `M${margin} ${from.bottom - frame.top}V${y - 14}Q${margin} ${y} ${margin + 14} ${y}H${x}`;
  }
  const [startX, startY] = [from.right - frame.left, from.top + from.height / 2 - frame.top];
  const middle = (startX + x) / 2;
  return `M${startX} ${startY}C${middle} ${startY} ${middle} ${y} ${x} ${y}`;
}

const branch = ({ body, children }) => [
  body,
  children.length > 0 &&
    h(
      "ul",
      children.map((child) => h("li", branch(child))),
    ),
];

/** `centre` is `{body, children}`, and each child is the same with its `link`. */
export function paths(centre) {
  const ground = svg("svg", { "aria-hidden": "true" });
  const element = h("div.paths", ground, branch(centre));
  const edges = (node, frame) =>
    node.children.flatMap((child, lane) => {
      const d = curve(node.body.getBoundingClientRect(), child.body.getBoundingClientRect(), frame, lane);
      return [strokes(d, child.link?.confidence, child.link ? pathValue(child.link) : 0), ...edges(child, frame)];
    });
  new ResizeObserver(() => {
    const all = edges(centre, element.getBoundingClientRect());
    fill(
      ground,
      all.map(([band]) => band),
      all.map(([, line]) => line),
    );
  }).observe(element);
  return element;
}

export function legend() {
  const key = (label, confidence, value) =>
    h(
      "li",
      svg("svg", { viewBox: "0 0 56 20", "aria-hidden": "true" }, strokes("M10 10H46", confidence, value)),
      label,
    );
  return h(
    "ul.legend",
    { "aria-label": "Legend" },
    key("Sure", 1, 0),
    key("Unsure", 0.4, 0),
    key("Trodden: it has helped", 1, 0.6),
    key("Avoided: it has misled", 1, -0.3),
    key("Is about it", undefined, 0),
  );
}
