// The server's messages are those of the command line. This says where the app has the flags and commands that they name.
import { t as bring } from "./bring/texts.js";
import { el, messages } from "./kit.js";
import { t as results } from "./results/texts.js";
import { t as pages } from "./texts.js";

export const t = messages({
  en: { control: "In the app, {words} is “{control}” on the page “{page}”.", page: "In the app, {words} is the page “{page}”." },
  de: { control: "In der App ist {words} „{control}“ auf der Seite „{page}“.", page: "In der App ist {words} die Seite „{page}“." },
  zh: { control: "在本应用中，{words} 对应“{page}”页面上的“{control}”。", page: "在本应用中，{words} 对应“{page}”页面。" },
});

// Each flag or command with its page and, for a flag, the label of its control.
const places = () => [
  ["--norms", "new", bring("norms")],
  ["--model", "new", bring("models")],
  ["--keep", "new", bring("use_keep")],
  ["--study", "new", bring("study")],
  ["--by", "compare", results("groups")],
  ["--reference", "compare", results("reference")],
  ["--waves", "compare", results("first_wave")],
  ["--cluster", "compare", results("cluster")],
  ["ideameter review", "review"],
  ["ideameter codebook export", "codebook"],
  ["ideameter report", "report"],
  ["ideameter train", "rate"],
];

// Gives a line for each flag or command in these messages, which themselves stay as they are.
export function hints(...texts) {
  const text = texts.join(" ");
  return places().filter(([words]) => new RegExp(`(?<![\\w-])${words}(?![\\w-])`).test(text)).map(([words, page, control]) =>
    el("p", { class: "muted" }, t.parts(control ? "control" : "page", { words: el("code", {}, words), page: pages(page), control })));
}
