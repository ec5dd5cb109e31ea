// A criterion's scale of whole numbers, with its ends named.
import { h } from "./dom.js";
import { radios } from "./radios.js";

export function ratingScale(legend, { scale: [low, high], best }, words, rating, rate) {
  const scale = radios({
    legend,
    options: Array.from({ length: high - low + 1 }, (_, step) => low + step),
    chosen: rating === null ? null : rating - low,
    choose: (step) => rate(step === null ? null : low + step),
    kind: "hl-scale",
  });
  const ends = best === "low" ? [words.best, words.worst] : [words.worst, words.best];
  scale.append(h("div", { class: "hl-ends" }, ends.map((end) => h("span", {}, end))));
  return scale;
}
