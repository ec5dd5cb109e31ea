// The marking task: runs of words get a label and a severity, and then the text is rated on each criterion.
import { filled, h, prose } from "./dom.js";
import { markEditor } from "./mark-editor.js";
import { labelColour, markableText, wordRun } from "./mark-text.js";
import { heading } from "./passage.js";
import { ratingScale } from "./scale.js";

function labelKey(labels) {
  const entries = labels.map(({ name, description }, index) => {
    const entry = h("li", { dir: "auto" }, h("b", {}, name), description ? ` ${description}` : null);
    entry.style.setProperty("--hl-label", labelColour(index));
    return entry;
  });
  return entries.length > 0 && h("ul", { class: "hl-label-key" }, entries);
}

// A long source scrolls by itself, so it takes the focus for those who scroll by keyboard.
function sourceOfMarked({ title, source, source_direction: dir, source_line_directions: directions }, words) {
  const lines = source.split("\n").map((line, at) => h("div", { dir: directions[at] }, line || null));
  const text = h("div", { class: "hl-text", dir, tabindex: 0, role: "region", "aria-label": words.source }, lines);
  const label = h("div", { class: "hl-eyebrow" }, words.source);
  return h("section", { class: "hl-sheet hl-mark-source" }, label, heading({ title, direction: dir }), text);
}

export function marking(screen, words, app) {
  const { labels, severities, criteria = [] } = screen;
  // `open` is the mark that is being made or changed, and `before` is what it was, if it is being changed.
  const draft = app.draft({ marks: [], open: null, before: null, nothing: false, ratings: criteria.map(() => null) });
  const hasChoices = labels.length > 0 || severities.length > 0;
  const isWhole = ({ label, severity }) => (label !== null || !labels.length) && (severity !== null || !severities.length);
  const isSame = (a, b) => a.first === b.first && a.last === b.last && a.label === b.label;
  const withMark = (mark) =>
    [...draft.marks.filter((other) => !isSame(other, mark)), mark].sort((a, b) => a.first - b.first || a.last - b.last);

  // Ends the editing, and keeps `mark` if there is one.
  function close(mark) {
    if (mark) draft.marks = withMark(mark);
    draft.open = draft.before = null;
  }

  function finish(mark) {
    const { last } = draft.open;
    close(mark);
    app.changed();
    text.focus(last);
  }

  function place(run) {
    draft.nothing = false; // it must be said again if this mark is removed
    draft.open = Object.assign(draft.open ?? { label: null, severity: null }, run);
    app.changed();
  }

  function reopen(mark) {
    if (draft.open) close(isWhole(draft.open) ? draft.open : draft.before);
    draft.marks = draft.marks.filter((other) => !isSame(other, mark));
    [draft.open, draft.before] = [{ ...mark }, mark];
    app.changed();
    editor.focus();
  }

  function remove(mark) {
    draft.marks = draft.marks.filter((other) => other !== mark);
    app.changed();
    text.focus(mark.last);
  }

  const text = markableText(screen, words, {
    tap(word) {
      if (!draft.open) place(wordRun(word, word));
      else {
        const { first, last } = draft.open;
        place(wordRun(word, word - first < last - word ? last : first));
        if (!hasChoices && !draft.before) return finish(draft.open);
      }
      text.focus(word); // the panel may have opened over it
    },
    drag(run) {
      place(run);
      if (hasChoices) editor.focus();
      else finish(draft.open);
    },
    stretch: place,
    enter(word) {
      if (!draft.open) place(wordRun(word, word));
      if (hasChoices) editor.focus();
      else finish(draft.open);
    },
  });
  const editor = markEditor(screen, words, isWhole, {
    changed: app.changed,
    done: () => finish(draft.open),
    remove: () => finish(null),
  });

  function nameOf(mark) {
    const names = [labels[mark.label]?.name, severities[mark.severity]].filter((name) => name !== undefined);
    return names.join(" · ");
  }

  // The keyboard reaches marks through their list, so Tab passes over the tags in the text.
  function tagOf(mark) {
    const properties = { class: "hl-tag", role: "button", dir: "auto", onclick: () => reopen(mark) };
    const tag = h("span", properties, nameOf(mark) || words.mark_change);
    tag.style.setProperty("--hl-label", labelColour(mark.label));
    return tag;
  }

  function entryOf(mark) {
    const quote = text.quote(mark);
    const action = (kind, act, label) =>
      h("button", { type: "button", class: kind, "aria-label": `${label}: ${quote}`, onclick: () => act(mark) }, label);
    const entry = h("li", {}, h("bdi", {}, quote), h("b", { dir: "auto" }, nameOf(mark)));
    entry.append(action("hl-clear hl-change", reopen, words.mark_change), action("hl-clear hl-drop", remove, words.mark_remove));
    entry.style.setProperty("--hl-label", labelColour(mark.label));
    return entry;
  }

  const list = h("ul", { class: "hl-mark-list", "aria-label": words.marks });
  const onchange = () => {
    draft.nothing = nothing.checked;
    app.changed();
  };
  const nothing = h("input", { type: "checkbox", onchange });
  const nothingLabel = h("label", { class: "hl-nothing" }, nothing, h("span", { dir: "auto" }, words.nothing));
  const scales = criteria.map((criterion, row) =>
    ratingScale(criterion.question, criterion, words, draft.ratings[row], (rating) => {
      draft.ratings[row] = rating;
      app.changed();
    }));
  const hasSource = typeof screen.source === "string";
  const above = hasSource ? h("div", { class: "hl-eyebrow" }, words.mark_text) : heading(screen);
  const sheet = h("article", { class: "hl-sheet" }, above, text.element, list, nothingLabel, scales);

  function stillToDo() {
    if (draft.open) return words.mark_unfinished;
    if (draft.marks.length > screen.most_marks) return filled(words.too_many_marks, { most: screen.most_marks });
    if (!draft.marks.length && !draft.nothing) return filled(words.mark_or_nothing, { nothing: words.nothing });
    return draft.ratings.includes(null) ? words.rate_text : null;
  }

  return {
    title: words.mark_title,
    guide: [prose(words.mark), labelKey(labels), prose(words.mark_how), prose(words.mark_keys, "hl-keys")],
    body: hasSource ? h("div", { class: "hl-beside-source" }, sourceOfMarked(screen, words), sheet) : sheet,
    tools: editor.element,
    counter: { label: words.marks, count: () => draft.marks.length },
    onkeydown(event) {
      if (event.key === "Escape" && draft.open) finish(draft.before);
      else if (event.target.matches("body, h1, .hl-document")) text.onkeydown(event);
    },
    refresh() {
      const { marks, open } = draft;
      text.paint(marks, open, tagOf);
      editor.show(open, open ? text.quote(open) : "");
      list.replaceChildren(...marks.map(entryOf));
      nothing.disabled = Boolean(marks.length || open);
      nothing.checked = draft.nothing;
      if (stillToDo() !== null) app.hint(stillToDo());
    },
    answer() {
      if (stillToDo() !== null) return undefined;
      return { marks: draft.marks, nothing: !draft.marks.length, ratings: draft.ratings };
    },
  };
}
