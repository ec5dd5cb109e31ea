// The highlighting task, and the question that follows it.
import { h, prose } from "./dom.js";
import { heading, passage } from "./passage.js";

export function highlighting(screen, words, app) {
  const draft = app.draft({ chosen: [] });
  const remaining = () => screen.budget - draft.chosen.length;
  const text = passage(screen, (sentence, position) => {
    const isChosen = () => draft.chosen.includes(position);
    const toggle = ({ currentTarget }) => {
      if (isChosen()) draft.chosen = draft.chosen.filter((other) => other !== position);
      else if (remaining()) draft.chosen = [...draft.chosen, position].sort((a, b) => a - b);
      else return app.hint(words.too_many);
      currentTarget.setAttribute("aria-pressed", isChosen());
      app.changed();
    };
    return h("span", { class: "hl-sentence", role: "button", "aria-pressed": isChosen(), onclick: toggle }, sentence);
  });
  return {
    title: words.highlight_title,
    guide: [prose(words.highlight), prose(words.highlight_keys, "hl-keys")],
    body: h("article", { class: "hl-sheet" }, heading(screen), text),
    counter: { label: words.remaining, count: remaining },
    answer: () => (remaining() ? undefined : draft.chosen),
    sentences: () => draft.chosen.map((position) => screen.sentences[position][1]),
  };
}

export function why(screen, words, app) {
  const draft = app.draft({ reason: "" });
  const oninput = ({ target }) => {
    draft.reason = target.value;
    app.changed();
  };
  const properties = { rows: 4, dir: "auto", maxlength: screen.most_characters, "aria-label": words.why, oninput };
  const chosen = app.chosen().map((sentence) => h("li", { dir: "auto" }, h("mark", {}, sentence)));
  return {
    title: words.why_title,
    card: [prose(words.why), h("textarea", properties, draft.reason), h("ul", { class: "hl-chosen" }, chosen)],
    answer: () => draft.reason,
  };
}
