// One choice among options. Choosing the chosen option again clears it, as do Delete and Backspace.
import { button, h } from "./dom.js";

let groups = 0;

// `chosen`, and what `choose` is given, is an option's index or null. `clear` labels a button that clears the choice.
export function radios({ legend, options, chosen, choose, kind, clear }) {
  const name = `hl-group-${groups++}`;
  const show = () => {
    inputs.forEach((input, index) => (input.checked = index === chosen));
    if (eraser) eraser.disabled = chosen === null;
  };
  const set = (index) => {
    chosen = index;
    show();
    choose(index);
  };
  const erase = () => {
    inputs[chosen]?.focus();
    set(null);
  };
  const inputs = options.map((value, index) =>
    h("input", { type: "radio", name, value, onclick: () => set(index === chosen ? null : index) }));
  const eraser = clear ? button("hl-clear", erase, clear) : null;
  const labels = inputs.map((input) => h("label", {}, input, h("span", { dir: "auto" }, input.value)));
  const onkeydown = ({ key }) => {
    if (key === "Delete" || key === "Backspace") erase();
  };
  show();
  return h("fieldset", { class: kind, onkeydown }, h("legend", { dir: "auto" }, legend), h("div", {}, labels), eraser);
}
