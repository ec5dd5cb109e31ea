// Screens that take no answer: the ends of a task, and the question of who is at a shared browser.
import { button, h, prose } from "./dom.js";

const startAnew = (words, app) => button("hl-restart", app.restart, words.start_new);

export function done(screen, words, app) {
  const { form, link } = screen;
  const fields = Object.entries(form?.fields ?? {}).map(([name, value]) => h("input", { type: "hidden", name, value }));
  const onward = form
    ? h("form", { method: "post", action: form.action }, fields, h("button", { class: "hl-next" }, words.submit))
    : link && h("a", { class: "hl-next", href: link }, words.back_to_prolific);
  const code = h("p", { dir: "auto" }, `${words.code}: `, h("code", { class: "hl-code", dir: "ltr" }, screen.code));
  return {
    title: words.done_title,
    card: [prose(words.done), Boolean(screen.code) && code, onward],
    tools: screen.by_cookie && startAnew(words, app),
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
