// Builds elements. A string only ever becomes a text node, which is what keeps remembered text from being markup.

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    // Through the style object, because the Content-Security-Policy refuses a style attribute.
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** `h("p.quiet", {id}, ...children)`. The attributes may be left out. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  return build(element, rest[0]?.constructor === Object ? rest.shift() : null, rest);
}

export function svg(tag, attributes, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replaces the children. Lists are flattened, and null, false and "" are skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

/** A link to a view. Parameters that are empty are left out. */
export function to(path, parameters = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#/${[path].flat().map(encodeURIComponent).join("/")}${query && `?${query}`}`;
}

/** Draws the present view again from the server. */
export function redraw() {
  dispatchEvent(new Event("redraw"));
}

export function go(address) {
  if (address === location.hash) redraw();
  else location.hash = address;
}
