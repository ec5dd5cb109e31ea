// A document's text, with its headings and lists.
import { h } from "./dom.js";

// `render` turns a sentence into an element. Those with the role of a button are controls: Tab stops at one of
// them, and the arrows move between them.
export function passage(screen, render) {
  const controls = [];
  const text = h("div", { class: "hl-text", dir: screen.direction });
  const homes = new Map(); // the heading, item or paragraph of each sentence, if the document has such
  let list = null;
  for (const { kind, level, marker, positions, text: own } of screen.blocks ?? []) {
    const tag = { heading: `h${Math.min(level + 2, 6)}`, item: "li" }[kind] ?? "p";
    const block = h(tag, {}, own || null);
    positions.forEach((position) => homes.set(position, block));
    if (kind === "item") {
      block.dataset.marker = marker || "•";
      block.style.marginInlineStart = `${1.6 * Math.min(level, 6)}em`;
      list ??= text.appendChild(h("ul"));
      list.append(block);
    } else {
      list = null;
      text.append(block);
    }
  }
  let home = text;
  screen.sentences.forEach(([gap, sentence], position) => {
    const element = render(sentence, position);
    home = homes.get(position) ?? home;
    home.append(home.hasChildNodes() ? gap : "", element);
    if (element.getAttribute("role") !== "button") return;
    element.tabIndex = controls.length ? -1 : 0;
    controls.push(element);
  });
  text.addEventListener("focusin", ({ target }) => {
    if (controls.includes(target)) controls.forEach((other) => (other.tabIndex = other === target ? 0 : -1));
  });
  text.addEventListener("keydown", (event) => {
    const at = controls.indexOf(event.target);
    const across = screen.direction === "rtl" ? -1 : 1;
    const move = { ArrowDown: 1, ArrowUp: -1, ArrowRight: across, ArrowLeft: -across }[event.key];
    if (at < 0 || !(move || event.key === " " || event.key === "Enter")) return;
    event.preventDefault();
    if (move) controls[at + move]?.focus();
    else event.target.click();
  });
  return text;
}

export const heading = (screen) => (screen.title ? h("h2", { dir: screen.direction }, screen.title) : null);
