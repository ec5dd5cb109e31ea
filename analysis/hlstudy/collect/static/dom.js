// Building elements. Every text goes in as a text node, never as HTML.

export function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => ![null, undefined, false].includes(child)));
  return element;
}

export const button = (kind, onclick, ...label) => h("button", { type: "button", class: kind, onclick }, label);

export function prose(text, kind = "") {
  return text.split(/\n\s*\n/).map((part) => h("p", { dir: "auto", class: kind }, part));
}

// A wording with each {name} filled in.
export const filled = (text, values) => text.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
