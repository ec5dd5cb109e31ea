// Screens that take no answer: the ends of a task, and the question of who is at a shared browser.
import { button, h, prose } from "./dom.js";

const startAnew = (words, app) => button("hl-restart", app.restart, words.start_new);

// Starting anew loses the completion code for good, so it asks first.
function startAnewOnceSure(words, app) {
  const place = h("div", { class: "hl-tools" });
  const back = () => {
    place.replaceChildren(offer);
    offer.focus();
  };
  const once = (act) => ({ detail: clicks }) => clicks <= 1 && act(); // a double click is no answer
  const question = () => {
    const keep = button("hl-keep", once(back), words.keep_code);
    const warning = h("p", { class: "hl-notice hl-question", role: "alert", dir: "auto" }, words.code_is_lost);
    place.replaceChildren(warning, keep, button("hl-restart", once(app.restart), words.start_new));
    keep.focus();
  };
  const offer = button("hl-restart", question, words.start_new);
  place.append(offer);
  return place;
}

export function done(screen, words, app) {
  const onward = screen.link && h("a", { class: "hl-next", href: screen.link }, words.back_to_prolific);
  const code = h("p", { dir: "auto" }, `${words.code}: `, h("code", { class: "hl-code", dir: "ltr" }, screen.code));
  return {
    title: words.done_title,
    card: [prose(words.done), Boolean(screen.code) && code, onward],
    tools: screen.by_cookie && startAnewOnceSure(words, app),
  };
}

// An end without a code. Its wording is named after its kind.
export function turnedAway(screen, words, app) {
  return {
    title: words[`${screen.kind}_title`],
    card: prose(words[screen.kind]),
    tools: screen.by_cookie && startAnew(words, app),
  };
}

export function returning(screen, words, app) {
  return {
    title: words.returning_title,
    card: prose(words.returning),
    tools: [button("hl-resume", app.resume, words.resume), startAnew(words, app)],
  };
}
