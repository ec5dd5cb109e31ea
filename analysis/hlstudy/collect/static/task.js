// Both annotation tasks. `mount` draws the screens that `send` returns; the default export is the widget.
// Every text goes in as a text node, never as HTML.

const THUMB = "M2 9h3v10H2zM7 19V9l4-7c1.6 0 2.5 1.2 2.2 2.7L12.6 8H17c1.3 0 2.2 1.2 1.9 2.4l-1.5 7A2 2 0 0 1 15.4 19z";
let groups = 0;

function h(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child !== null && child !== undefined && child !== false));
  return element;
}

const prose = (text, kind = "") => text.split(/\n\s*\n/).map((part) => h("p", { dir: "auto", class: kind }, part));

function thumb(vote) {
  const space = "http://www.w3.org/2000/svg";
  const [icon, path] = ["svg", "path"].map((tag) => document.createElementNS(space, tag));
  icon.setAttribute("viewBox", "0 0 21 21");
  icon.setAttribute("aria-hidden", "true");
  icon.setAttribute("class", vote > 0 ? "hl-thumb" : "hl-thumb hl-flipped");
  path.setAttribute("d", THUMB);
  icon.append(path);
  return icon;
}

function radios(legend, options, choose, kind) {
  const name = `hl-group-${groups++}`;
  const labels = options.map((option) =>
    h("label", {}, h("input", { type: "radio", name, value: option, onchange: () => choose(option) }),
      h("span", { dir: "auto" }, String(option))));
  return h("fieldset", { class: kind }, h("legend", { dir: "auto" }, legend), h("div", {}, labels));
}

// A document's text. `control` turns a sentence into an element, or leaves it plain. Tab stops at one
// control, and the arrows move between them.
function passage(screen, control) {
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
    const element = control(sentence, position);
    home = homes.get(position) ?? home;
    home.append(home.hasChildNodes() ? gap : "", element ?? sentence);
    if (!element) return;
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

const heading = (screen) => screen.title && h("h2", { dir: screen.direction }, screen.title);

// Each screen is { title, panel or card, answer() }. answer() is undefined until the screen is complete.

function highlighting(screen, words, app) {
  const chosen = new Set();
  const counter = h("b", { class: "hl-count" }, String(screen.budget));
  const text = passage(screen, (sentence, position) => {
    const toggle = () => {
      if (!chosen.delete(position)) {
        if (chosen.size === screen.budget) return app.hint(words.too_many);
        chosen.add(position);
      }
      element.setAttribute("aria-pressed", chosen.has(position));
      counter.textContent = screen.budget - chosen.size;
      app.chosen = [...chosen].sort((a, b) => a - b).map((at) => screen.sentences[at][1]);
      app.changed();
    };
    const element = h("span", { class: "hl-sentence", role: "button", "aria-pressed": false, onclick: toggle }, sentence);
    return element;
  });
  return {
    title: words.highlight_title,
    panel: [prose(words.highlight), prose(words.highlight_keys, "hl-keys")],
    status: [counter, words.remaining],
    body: h("article", { class: "hl-sheet" }, heading(screen), text),
    answer: () => (chosen.size === screen.budget ? [...chosen] : undefined),
  };
}

function comparison(screen, words, app) {
  const votes = screen.picks.map((picks) => picks.map(() => 0));
  const ratings = [null, null];
  const unvoted = () => votes.flat().filter((vote) => !vote).length;
  const counter = h("b", { class: "hl-count" }, String(unvoted()));
  const scale = Array.from({ length: screen.scale[1] - screen.scale[0] + 1 }, (_, step) => screen.scale[0] + step);
  const changed = () => {
    counter.textContent = unvoted();
    app.changed();
    if (ratings[0] !== null && ratings[0] === ratings[1]) app.hint(words.must_differ);
    else if (!unvoted() && ratings.includes(null)) app.hint(words.rate_both);
  };
  let menu = null;
  const close = () => {
    menu?.remove();
    menu = null;
  };

  const version = (side) => {
    const marks = [];
    const text = passage(screen, (sentence, position) => {
      const index = screen.picks[side].indexOf(position);
      if (index < 0) return null;
      const badge = h("span", { class: "hl-badge" });
      const cast = (vote) => {
        votes[side][index] = vote;
        mark.dataset.vote = vote > 0 ? "up" : "down";
        badge.replaceChildren(thumb(vote), h("span", { class: "hl-unseen" }, vote > 0 ? words.up : words.down));
        close();
        mark.focus({ preventScroll: true });
        changed();
      };
      const open = (event) => {
        event.stopPropagation();
        close();
        const choice = (vote, label, kind) => h("button", { type: "button", class: kind, onclick: () => cast(vote) }, thumb(vote), label);
        menu = h("div", { class: "hl-menu" }, choice(1, words.up, "hl-up"), choice(-1, words.down, "hl-down"));
        sheet.append(menu);
        const [box, line] = [sheet.getBoundingClientRect(), mark.getBoundingClientRect()];
        const x = (event.detail ? event.clientX : line.left + line.width / 2) - box.left - menu.offsetWidth / 2;
        menu.style.left = `${Math.max(4, Math.min(x, box.width - menu.offsetWidth - 4))}px`;
        menu.style.top = `${line.bottom + 4 - box.top}px`;
        menu.addEventListener("keydown", keys);
        menu.firstChild.focus();
      };
      const keys = (event) => {
        if (event.ctrlKey || event.metaKey || event.altKey) return;
        const vote = { KeyU: 1, KeyD: -1 }[event.code];
        if (vote) {
          cast(vote);
          marks[index + 1]?.focus();
        } else if (event.key === "Escape") {
          close();
          mark.focus();
        } else if (event.key.startsWith("Arrow") && event.currentTarget === menu) {
          event.preventDefault();
          (event.target.nextSibling ?? event.target.previousSibling).focus();
        }
      };
      const mark = h("span", { class: "hl-mark", role: "button", onclick: open, onkeydown: keys }, sentence, badge);
      marks.push(mark);
      return mark;
    });
    const rate = (rating) => {
      ratings[side] = rating;
      changed();
    };
    const name = side ? words.right : words.left;
    const rating = radios(`${name}: ${words.rating}`, scale, rate, "hl-scale");
    rating.append(h("div", { class: "hl-ends" }, h("span", {}, words.worst), h("span", {}, words.best)));
    const sheet = h("article", { class: "hl-sheet" }, h("div", { class: "hl-eyebrow" }, name), heading(screen), text, rating);
    return sheet;
  };
  const complete = () => !unvoted() && !ratings.includes(null) && ratings[0] !== ratings[1];
  return {
    title: words.compare_title,
    panel: [prose(words.compare), prose(words.compare_keys, "hl-keys")],
    status: [counter, words.unvoted],
    body: h("div", { class: "hl-pair", onclick: close }, version(0), version(1)),
    answer: () => (complete() ? { votes, ratings } : undefined),
  };
}

function profile(screen, words) {
  const answers = new Map();
  const fields = screen.questions.map(({ item, question, options }) =>
    options.length
      ? radios(question || item, options, (option) => answers.set(item, option), "hl-options")
      : h("label", { class: "hl-free", dir: "auto" }, question || item,
          h("input", { dir: "auto", maxlength: screen.most_characters, oninput: ({ target }) => answers.set(item, target.value) })));
  return { title: words.profile_title, card: [prose(words.profile), fields], answer: () => Object.fromEntries(answers) };
}

function ranking(screen, words, app) {
  let order = [];
  const buttons = screen.options.map((option, index) => {
    const choose = () => {
      order = order.includes(index) ? order.filter((other) => other !== index) : [...order, index];
      buttons.forEach((button, at) => {
        button.setAttribute("aria-pressed", order.includes(at));
        button.firstChild.textContent = order.indexOf(at) + 1 || "";
      });
      app.changed();
    };
    return h("button", { type: "button", class: "hl-rank", "aria-pressed": false, onclick: choose }, h("b"), h("span", { dir: "auto" }, option));
  });
  // A new order each time, so that the list itself suggests no ranking.
  const shuffled = buttons.map((button) => [Math.random(), button]).sort((a, b) => a[0] - b[0]).map(([, button]) => button);
  return {
    title: words.ranking_title,
    card: [prose(words[screen.step]), shuffled],
    answer: () => (order.length === buttons.length ? order : undefined),
  };
}

function why(screen, words, app) {
  const box = h("textarea", { rows: 4, dir: "auto", maxlength: screen.most_characters, "aria-label": words.why });
  const chosen = h("ul", { class: "hl-chosen" }, app.chosen.map((sentence) => h("li", { dir: "auto" }, h("mark", {}, sentence))));
  return { title: words.why_title, card: [chosen, prose(words.why), box], answer: () => box.value.toWellFormed?.() ?? box.value };
}

function done(screen, words) {
  const { form, link } = screen;
  const fields = Object.entries(form?.fields ?? {}).map(([name, value]) => h("input", { type: "hidden", name, value }));
  const onward = form
    ? h("form", { method: "post", action: form.action }, fields, h("button", { class: "hl-next" }, words.submit))
    : link && h("a", { class: "hl-next", href: link }, words.back_to_prolific);
  const code = h("p", { dir: "auto" }, `${words.code}: `, h("code", { class: "hl-code" }, screen.code));
  return { title: words.done_title, card: [prose(words.done), code, onward] };
}

const SCREENS = {
  consent: (screen, words) => ({ title: words.consent_title, card: prose(screen.text), next: words.agree, answer: () => true }),
  profile,
  ranking,
  highlight: highlighting,
  compare: comparison,
  tutorial(screen, words, app) {
    const view = SCREENS[screen.task](screen, words, app);
    return { ...view, answer: () => (view.answer() && !screen.preview ? true : undefined) };
  },
  why,
  done,
  none_left: (screen, words) => ({ title: words.none_left_title, card: prose(words.none_left) }),
};

export function mount(root, send, { wholePage = false } = {}) {
  const notice = h("p", { class: "hl-notice", role: "status", dir: "auto" });
  const app = { chosen: [], hint: (text) => void (notice.textContent = text), changed() {} };
  let offline = "Connecting…";
  root.classList.add("hl-task");
  root.append(notice);

  async function request(message) {
    const reply = await send(message, () => app.hint(offline));
    if (reply.error) app.hint(reply.error);
    else draw(reply, wholePage || "step" in message);
    return !reply.error;
  }

  function draw(screen, takeFocus) {
    const words = screen.wording;
    const view = SCREENS[screen.kind](screen, words, app);
    let sending = false;
    const submit = async () => {
      sending = next.disabled = true;
      if (await request({ step: screen.step, answer: view.answer() })) return;
      sending = next.disabled = false;
    };
    const next = view.answer && h("button", { type: "button", class: "hl-next", onclick: submit }, view.next ?? words.next);
    offline = words.offline;
    app.changed = () => {
      app.hint(screen.preview ? words.preview : "");
      if (next) next.disabled = sending || view.answer() === undefined;
    };
    app.changed();
    const title = h("h1", { dir: "auto", tabindex: -1 }, view.title);
    if (view.card) {
      root.replaceChildren(h("main", { class: "hl-sheet hl-card" }, title, view.card.flat(), notice, next));
    } else {
      const place = screen.n ? words.progress.replace("{n}", screen.n).replace("{total}", screen.total) : words.tutorial;
      const guide = h("aside", { class: "hl-guide" }, h("div", { class: "hl-eyebrow", dir: "auto" }, place), title, view.panel.flat());
      const status = h("div", { class: "hl-status" }, h("div", { "aria-live": "polite", dir: "auto" }, view.status), notice, next);
      root.replaceChildren(h("div", { class: "hl-work" }, h("div", { class: "hl-panel" }, guide, status), h("main", {}, view.body)));
      // Tab reaches the button after the text, though it is drawn beside it.
      view.body.addEventListener("keydown", (event) => {
        const stops = view.body.querySelectorAll('[tabindex="0"], fieldset');
        if (event.key !== "Tab" || event.shiftKey || next.disabled || !stops[stops.length - 1].contains(event.target)) return;
        event.preventDefault();
        next.focus();
      });
    }
    root.dataset.step = screen.step;
    root.scrollTop = 0;
    if (wholePage) window.scrollTo(0, 0);
    if (takeFocus) title.focus({ preventScroll: true });
  }

  request({});
}

export default {
  render({ model, el }) {
    const waiting = new Map();
    const receive = ({ id, screen }) => waiting.get(id)?.(screen);
    model.on("msg:custom", receive);
    // JupyterLab reads keys as commands (D twice deletes the cell) once the focus is on the cell. So a click on plain
    // text focuses the task, and the notebook hears of no key or change of focus that would make it take the focus back.
    const root = h("div", { class: "hl-widget", tabindex: -1, "data-lm-suppress-shortcuts": true });
    for (const kind of ["keydown", "mousedown", "focusin", "focusout"]) {
      root.addEventListener(kind, (event) => event.stopPropagation());
    }
    el.append(root);
    mount(root, (message) => new Promise((resolve) => {
      const id = Math.random().toString(36);
      waiting.set(id, resolve);
      model.send({ id, message });
    }));
    return () => model.off("msg:custom", receive);
  },
};
