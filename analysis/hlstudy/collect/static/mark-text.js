// A text whose words can be selected, and the marks drawn on it. Places are counted in words, never in characters.
import { h } from "./dom.js";

const MARK_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f42c1", "#59636e"];
const UNDERLINES = 4; // as many as fit between two lines

export const labelColour = (label) => MARK_COLOURS[(label ?? 0) % MARK_COLOURS.length];
export const wordRun = (one, other) => ({ first: Math.min(one, other), last: Math.max(one, other) });

// Marks that overlap get underlines at different depths: each takes the first depth that is free where it begins.
function underlineDepths(marks) {
  const [depths, busyUntil] = [new Map(), []];
  for (const mark of [...marks].sort((a, b) => a.first - b.first)) {
    const free = busyUntil.findIndex((last) => last < mark.first);
    const depth = free < 0 ? busyUntil.length : free;
    busyUntil[depth] = mark.last;
    depths.set(mark, depth % UNDERLINES);
  }
  return depths;
}

// The word on the next line up (-1) or down (1) that is nearest to this one.
function wordOnNextLine(wordSpans, at, step) {
  const from = wordSpans[at].getBoundingClientRect();
  const middle = (box) => box.left + box.width / 2;
  let [best, lineTop, least] = [at, null, Infinity];
  for (let other = at + step; wordSpans[other]; other += step) {
    const box = wordSpans[other].getBoundingClientRect();
    if (Math.abs(box.top - from.top) < box.height / 2) continue;
    lineTop ??= box.top;
    if (Math.abs(box.top - lineTop) > box.height / 2) break;
    const distance = Math.abs(middle(box) - middle(from));
    if (distance < least) [best, least] = [other, distance];
  }
  return best;
}

// `on` has tap(word), drag(run), stretch(run) for Shift with an arrow, and enter(word).
export function markableText(screen, words, on) {
  const letters = Array.from(screen.text); // the server counts code points
  const between = (start, end) => letters.slice(start, end).join("");
  const properties = { class: "hl-text hl-markable", dir: screen.direction, role: "group", "aria-label": words.mark_text };
  const element = h("div", properties);
  const startLine = (text) => element.append(h("div", { dir: screen.line_directions[element.childElementCount] }, text || null));
  between(0, screen.words[0]?.[0]).split("\n").forEach(startLine);
  const [wordSpans, gaps] = [[], []]; // a gap is what follows a word on its line
  screen.words.forEach(([start, end], at) => {
    const [gap, ...lines] = between(end, screen.words[at + 1]?.[0]).split("\n");
    wordSpans.push(h("span", { class: "hl-word", role: "button" }, between(start, end)));
    gaps.push(h("span", {}, gap));
    element.lastChild.append(wordSpans[at], gaps[at]);
    lines.forEach(startLine);
  });
  const wordAt = new Map([...wordSpans.map((span, at) => [span, at]), ...gaps.map((gap, at) => [gap, at])]);
  const spansOf = ({ first, last }) => [...wordSpans.slice(first, last + 1), ...gaps.slice(first, last)];

  let selected = [];
  function select(run) {
    selected.forEach((span) => span.classList.remove("hl-selected"));
    selected = run ? spansOf(run) : [];
    selected.forEach((span) => span.classList.add("hl-selected"));
  }

  let [painted, tags] = [new Map(), []];
  function paint(marks, open, tagOf) {
    painted.forEach((_, span) => (span.style.background = ""));
    tags.forEach((tag) => tag.remove());
    [painted, tags] = [new Map(), []];
    for (const [mark, depth] of underlineDepths(marks)) {
      const colour = labelColour(mark.label);
      const underline = `linear-gradient(${colour} 0 0) 0 calc(100% - ${3 * depth}px) / 100% 2px no-repeat`;
      const tint = `linear-gradient(${colour}26 0 0)`;
      for (const span of spansOf(mark)) painted.set(span, [...(painted.get(span) ?? []), underline, tint]);
      tags.push(tagOf(mark));
      wordSpans[mark.last].after(tags.at(-1));
    }
    painted.forEach((layers, span) => (span.style.background = layers.join(", ")));
    select(open);
  }

  // Tab stops at one word, and the arrows move from there.
  let cursor = 0;
  function focus(at, { scroll = true } = {}) {
    wordSpans[cursor].tabIndex = -1;
    cursor = at;
    wordSpans[cursor].tabIndex = 0;
    wordSpans[cursor].focus({ preventScroll: true });
    if (!scroll) return;
    const bar = element.closest(".hl-document").querySelector(".hl-status");
    wordSpans[cursor].style.scrollMarginBottom = `${bar.offsetHeight + 40}px`; // the next line stays in view too
    wordSpans[cursor].scrollIntoView({ block: "nearest" });
  }
  if (wordSpans.length) wordSpans[0].tabIndex = 0;

  function isInView(span) {
    const [word, task] = [span, element.closest(".hl-task")].map((one) => one.getBoundingClientRect());
    return word.bottom > Math.max(0, task.top) && word.top < Math.min(window.innerHeight, task.bottom);
  }

  let anchor = null; // where Shift began to select
  function onkeydown(event) {
    if (!wordSpans.length || event.ctrlKey || event.metaKey || event.altKey) return;
    const across = wordSpans[cursor].parentNode.dir === "rtl" ? -1 : 1;
    const to = {
      ArrowRight: () => cursor + across,
      ArrowLeft: () => cursor - across,
      ArrowDown: () => wordOnNextLine(wordSpans, cursor, 1),
      ArrowUp: () => wordOnNextLine(wordSpans, cursor, -1),
      Home: () => 0,
      End: () => wordSpans.length - 1,
    }[event.key]?.();
    if (to === undefined && event.key !== " " && event.key !== "Enter") return;
    event.preventDefault();
    // With no word in focus, or one that was scrolled away, a key first finds the top of what is in view.
    if (event.target !== wordSpans[cursor] || !isInView(wordSpans[cursor])) {
      anchor = null;
      const first = wordSpans.findIndex(isInView);
      return focus(first < 0 ? cursor : first);
    }
    anchor = event.shiftKey && to !== undefined ? (anchor ?? cursor) : null;
    focus(wordSpans[to] ? to : cursor);
    if (anchor !== null) {
      on.stretch(wordRun(anchor, cursor));
      focus(cursor); // the panel may have opened over it
    } else if (event.key === " ") on.tap(cursor);
    else if (event.key === "Enter") on.enter(cursor);
  }
  element.addEventListener("keydown", onkeydown);

  // A mouse drags. A finger scrolls, and so it only taps.
  let dragged = false;
  element.addEventListener("pointerdown", (down) => {
    const from = wordAt.get(down.target);
    [dragged, anchor] = [false, null];
    if (from === undefined || down.pointerType !== "mouse" || down.button) return;
    let to = from;
    const dragging = new AbortController();
    const move = ({ target }) => {
      const reached = wordAt.get(target) ?? to;
      // A space belongs to the word on the side where the drag began.
      to = reached < from && target === gaps[reached] ? reached + 1 : reached;
      dragged ||= to !== from;
      if (dragged) select(wordRun(from, to));
    };
    const release = () => {
      dragging.abort();
      if (!dragged) return;
      focus(to, { scroll: false });
      on.drag(wordRun(from, to));
    };
    const options = { signal: dragging.signal, capture: true };
    window.addEventListener("pointermove", move, options);
    window.addEventListener("pointerup", release, options);
    window.addEventListener("pointercancel", release, options);
  });
  for (const [span, at] of wordAt) {
    // A listener on each word lets a phone move a tap that just misses to the nearest one.
    span.addEventListener("click", () => {
      if (dragged) return;
      focus(at, { scroll: false });
      on.tap(at);
    });
  }

  return {
    element,
    paint,
    onkeydown,
    focus(at) {
      anchor = null;
      focus(at);
    },
    quote: ({ first, last }) => between(screen.words[first][0], screen.words[last][1]),
  };
}
