// The panel that gives the open mark its label and severity. It sits in the bar, where it covers none of the words.
import { button, h } from "./dom.js";
import { labelColour } from "./mark-text.js";
import { radios } from "./radios.js";

// `on` has changed(), done() and remove(). `isWhole(mark)` says whether a mark has all that the study asks for.
export function markEditor(screen, words, isWhole, on) {
  const element = h("div", { class: "hl-editor" });
  const quoted = h("bdi");
  const done = button("hl-mark-done", on.done, words.mark_done);
  const remove = button("hl-mark-remove", on.remove, words.mark_remove);
  let shown = null;

  function choices(mark, field, legend, options) {
    if (!options.length) return null;
    const choose = (index) => {
      mark[field] = index;
      on.changed();
    };
    const group = radios({ legend, options, chosen: mark[field], choose, kind: `hl-scale hl-choices hl-${field}` });
    // A click or tap that makes the mark whole finishes it. The arrows pass through options, and so wait for Enter.
    group.addEventListener("click", ({ target, detail: clicks }) => {
      if (clicks && target.type === "radio" && isWhole(mark)) on.done();
    });
    return group;
  }

  function build(mark) {
    const labels = choices(mark, "label", words.mark_label, screen.labels.map(({ name }) => name));
    labels?.querySelectorAll("label").forEach((label, index) => label.style.setProperty("--hl-label", labelColour(index)));
    const severities = choices(mark, "severity", words.mark_severity, screen.severities);
    const about = h("div", { class: "hl-about" }, quoted, h("small", { dir: "auto" }, words.mark_ends));
    return h("div", {}, about, labels, severities, h("div", { class: "hl-actions" }, done, remove)).children;
  }

  // Goes to the first choice that is still to make, or else to the first of all.
  function focus() {
    const groups = [...element.querySelectorAll("fieldset")];
    const group = groups.find((one) => !one.querySelector(":checked")) ?? groups[0];
    (group?.querySelector(":checked") ?? group?.querySelector("input") ?? done).focus();
  }

  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.type !== "radio") return;
    event.preventDefault();
    if (!event.target.checked) event.target.click();
    if (isWhole(shown)) on.done();
    else focus();
  });

  return {
    element,
    focus,
    show(mark, quote) {
      if (mark !== shown) element.replaceChildren(...(mark ? build(mark) : []));
      shown = mark;
      quoted.textContent = quote;
      done.disabled = !mark || !isWhole(mark);
    },
  };
}
