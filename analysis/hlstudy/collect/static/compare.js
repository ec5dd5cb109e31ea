// The comparison task: two versions, each rated on every criterion. A version is either the document with a system's
// highlights, each of which takes a vote, or a system's summary.
import { button, filled, h, prose } from "./dom.js";
import { heading, passage } from "./passage.js";
import { ratingScale } from "./scale.js";
import { closeMenu, typed, votable } from "./vote.js";

const SIDES = [0, 1];

// `marks` are a side's highlights and `places` all its sentences, both from the top down.
function highlightedVersion(side, { screen, words, app, draft }) {
  const [marks, places] = [[], []];
  const highlight = (sentence, position, index) => {
    const voted = (vote, byKey) => {
      draft.votes[side][index] = vote;
      app.changed();
      if (byKey) marks[marks.indexOf(mark) + 1]?.focus();
    };
    const stretches = (screen.spans?.[side] ?? []).filter(([at]) => at === position).map((span) => span.slice(1));
    const mark = votable({ sentence, stretches, vote: draft.votes[side][index], words, voted });
    marks.push(mark);
    return mark;
  };
  const text = passage(screen, (sentence, position) => {
    const index = screen.picks[side].indexOf(position);
    places.push(index < 0 ? h("span", {}, sentence) : highlight(sentence, position, index));
    return places.at(-1);
  });
  const empty = !marks.length && prose(words.no_highlights, "hl-empty");
  return { content: [empty, heading(screen), text], marks, places };
}

// Each line has its own direction, and keeps its line break so that a blank line has a height.
function linesOf(text, directions) {
  return text.split(/\r?\n/).map((line, at, all) => h("div", { dir: directions[at] }, line, at < all.length - 1 && "\n"));
}

function writtenVersion(side, { screen, words }) {
  const { text, direction, line_directions: directions } = screen.texts[side];
  const lines = text.trim() ? linesOf(text, directions) : prose(words.empty_summary, "hl-empty");
  const element = h("div", { class: "hl-text", dir: direction }, lines);
  return { content: element, marks: [], places: [element] };
}

// One side's sheet, with its scales.
function version(side, comparing) {
  const { screen, words, app, criteria, draft } = comparing;
  const name = side ? words.right : words.left;
  const { content, marks, places } = (screen.texts ? writtenVersion : highlightedVersion)(side, comparing);
  const scales = criteria.map((criterion, row) =>
    ratingScale(`${name}: ${criterion.question}`, criterion, words, draft.ratings[row][side], (rating) => {
      draft.ratings[row][side] = rating;
      app.changed();
    }));
  const label = h("div", { class: "hl-eyebrow" }, name);
  const sheet = h("article", { class: "hl-sheet" }, label, content, scales);
  return { name, sheet, marks, scales, places: [...places, ...scales] };
}

// A narrow screen shows one version at a time. Turning to the other keeps the same sentence at the same height.
function switcher(versions, draft, app) {
  const show = () => {
    for (const side of SIDES) {
      versions[side].sheet.classList.toggle("hl-behind", side !== draft.side);
      buttons[side].setAttribute("aria-pressed", side === draft.side);
    }
  };
  const turnTo = (side) => {
    if (side === draft.side) return;
    const [from, to] = [versions[draft.side], versions[side]];
    const at = from.places.findIndex((place) => place.getBoundingClientRect().bottom > app.top());
    const before = from.places.at(at).getBoundingClientRect().top;
    closeMenu(from.sheet);
    draft.side = side;
    show();
    app.scrollBy(to.places.at(at).getBoundingClientRect().top - before);
    app.changed();
  };
  const choose = (side) => {
    turnTo(side);
    const { sheet } = versions[side]; // It may lie beneath a long source, where the turn would not be seen.
    if (isBeneath(sheet)) sheet.scrollIntoView();
  };
  const isBeneath = (sheet) => sheet.getBoundingClientRect().top >= element.getBoundingClientRect().top;
  const buttons = SIDES.map((side) => button("hl-side", () => choose(side), versions[side].name));
  const element = h("div", { class: "hl-switch" }, buttons);
  show();
  return { turnTo, element };
}

// A long source scrolls by itself, so it takes the focus for those who scroll by keyboard.
function besideSource(pair, { title, source, source_direction: direction, source_line_directions: directions }, words) {
  const label = h("div", { class: "hl-eyebrow" }, words.source);
  const text = h("div", { class: "hl-text", dir: direction }, linesOf(source, directions));
  const properties = { class: "hl-sheet", tabindex: 0, "aria-label": words.source };
  return h("div", { class: "hl-sourced" }, h("section", properties, label, heading({ title, direction }), text), pair);
}

export function comparison(screen, words, app) {
  const written = Boolean(screen.texts);
  const criteria = screen.criteria ?? [{ scale: screen.scale, question: written ? words.summary_rating : words.rating }];
  const draft = app.draft({
    votes: (screen.picks ?? []).map((picks) => picks.map(() => 0)),
    ratings: criteria.map(() => [null, null]),
    side: 0,
  });
  const versions = SIDES.map((side) => version(side, { screen, words, app, criteria, draft }));
  const sides = switcher(versions, draft, app);
  const unvoted = () => draft.votes.flat().filter((vote) => !vote).length;
  const unrated = () => draft.ratings.flat().filter((rating) => rating === null).length;
  const isRefusedTie = ([left, right]) => !screen.ties && left !== null && left === right;
  const complete = () => !unvoted() && !unrated() && !draft.ratings.some(isRefusedTie);

  // Goes to what is still to do, on the side in view first: a highlight, else a missing rating, else a tied one.
  const onward = () => {
    const order = [draft.side, 1 - draft.side];
    const marks = order.flatMap((side) => versions[side].marks.map((element) => ({ side, element })));
    const scales = order.flatMap((side) =>
      versions[side].scales.map((element, row) => ({ side, element, pair: draft.ratings[row] })));
    const mark = marks.find(({ element }) => !element.dataset.vote);
    const scale = scales.find(({ side, pair }) => pair[side] === null) ?? scales.find(({ pair }) => isRefusedTie(pair));
    if (!mark && !scale) return;
    const { side, element } = mark ?? scale;
    sides.turnTo(side);
    element.scrollIntoView({ block: "center" });
    if (mark) element.click();
    else (element.querySelector(":checked") ?? element.querySelector("input")).focus({ preventScroll: true });
  };
  const jump = button("hl-jump", onward);
  const keys = { up: words.key_up, down: words.key_down, next: words.key_next };
  const pair = h("div", { class: "hl-pair", onclick: () => closeMenu(pair) }, versions.map(({ sheet }) => sheet));
  return {
    title: words.compare_title,
    guide: [
      prose(written ? words.compare_summaries : words.compare),
      !screen.ties && prose(words.must_differ),
      prose(filled(written ? words.compare_summaries_keys : words.compare_keys, keys), "hl-keys"),
    ],
    body: screen.source ? besideSource(pair, screen, words) : pair,
    tools: [sides.element, jump],
    counter: written ? { label: words.unrated, count: unrated } : { label: words.unvoted, count: unvoted },
    onkeydown(event) {
      if (typed(event, words.key_next)) onward();
    },
    refresh() {
      jump.textContent = unvoted() ? words.next_highlight : words.next_rating;
      jump.disabled = complete();
      // People know a criterion by its question. They never see its name.
      const tied = criteria.find((_, row) => isRefusedTie(draft.ratings[row]));
      if (tied) app.hint(screen.criteria ? `${words.must_differ} (${tied.question})` : words.must_differ);
      else if (!written && !unvoted() && unrated()) app.hint(words.rate_both);
    },
    answer() {
      if (!complete()) return undefined;
      const named = criteria.map(({ name }, row) => [name, draft.ratings[row]]);
      const ratings = screen.criteria ? Object.fromEntries(named) : draft.ratings[0];
      return written ? { ratings } : { votes: draft.votes, ratings };
    },
  };
}
