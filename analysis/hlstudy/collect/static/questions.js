// The short screens between documents: consent, the profile, a ranking, and a question with an instructed answer.
import { button, h, prose } from "./dom.js";
import { radios } from "./radios.js";

export function consent(screen, words) {
  return { title: words.consent_title, card: prose(screen.text), next: words.agree, answer: () => true };
}

// A question whose answer is kept in `answers[at]`: the index of an option, or the text if there are no options.
function field(legend, options, answers, at, { screen, words, app }) {
  const choose = (value) => {
    answers[at] = value;
    app.changed();
  };
  if (options.length) {
    return radios({ legend, options, chosen: answers[at], choose, kind: "hl-options", clear: words.clear });
  }
  const oninput = ({ target }) => choose(target.value);
  const input = h("input", { dir: "auto", maxlength: screen.most_characters, value: answers[at] ?? "", oninput });
  return h("label", { class: "hl-free", dir: "auto" }, legend, input);
}

export function profile(screen, words, app) {
  const answers = app.draft(screen.questions.map(() => null));
  const fields = screen.questions.map(({ item, question, options }, at) =>
    field(question || item, options, answers, at, { screen, words, app }));
  const given = ({ item, options }, at) => {
    if (answers[at] === null) return [];
    return [[item, options.length ? options[answers[at]] : answers[at]]];
  };
  return {
    title: words.profile_title,
    card: [prose(words.profile), fields],
    answer: () => Object.fromEntries(screen.questions.flatMap(given)),
  };
}

export function check(screen, words, app) {
  const answers = app.draft([null]);
  return {
    title: words.question_title,
    card: field(screen.question, screen.options, answers, 0, { screen, words, app }),
    answer: () => answers[0] ?? undefined,
  };
}

export function ranking(screen, words, app) {
  // The options are listed in a random order, so that the list itself suggests no ranking.
  const draft = app.draft({ order: [], lots: screen.options.map(() => Math.random()) });
  const buttons = screen.options.map((option, index) => {
    const choose = () => {
      if (draft.order.includes(index)) draft.order = draft.order.filter((other) => other !== index);
      else draft.order.push(index);
      app.changed();
    };
    return button("hl-rank", choose, h("b"), h("span", { dir: "auto" }, option));
  });
  const listed = [...buttons.keys()].sort((a, b) => draft.lots[a] - draft.lots[b]).map((index) => buttons[index]);
  return {
    title: words.ranking_title,
    card: [prose(words[screen.step]), listed],
    refresh() {
      buttons.forEach((option, index) => {
        const place = draft.order.indexOf(index);
        option.setAttribute("aria-pressed", place >= 0);
        option.firstChild.textContent = place >= 0 ? place + 1 : "";
      });
    },
    answer: () => (draft.order.length === buttons.length ? draft.order : undefined),
  };
}
