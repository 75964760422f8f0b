// What the pages of results share.
import { english, scoreName } from "../explain.js";
import { hints } from "../hints.js";
import { button, el, language, notice, toast } from "../kit.js";
import { t } from "./texts.js";

export const THREE = ["fluency", "flexibility", "originality"];

export const useStyle = (view) => view.style("results/results.css");

export const nameOf = (score) => (t.has(`score_${score}`) ? t(`score_${score}`) : scoreName(score));

export function languageName(code) {
  try {
    return new Intl.DisplayNames(language(), { type: "language" }).of(code);
  } catch {
    return code;
  }
}

export const studentLink = (view, { student_id, school, wave }) => view.link("student", { student_id, school, wave });

// A notice with something to do about it.
export const task = (kind, text, action) =>
  notice(kind, el("div", { class: "row between" }, el("span", { class: "task" }, text), action));

export function unappliedNotice(view, count) {
  const update = button(t("update"), async () => {
    const working = toast(t("updating"), { kind: "info" });
    await view.call("api/review/apply", { json: {} }).finally(() => working.remove());
    await view.redraw();
    toast(t("updated"));
  }, { kind: "small" });
  return count > 0 && task("warning", t("unapplied", { count }), update);
}

// `above` are further messages that stand just before the notes.
export function notesList(notes, above = []) {
  // A note sets commands between backticks.
  const line = (note) => el("span", { lang: "en" }, note.split("`").map((part, place) => (place % 2 ? el("code", {}, part) : part)));
  return [
    language() !== "en" && el("p", { class: "muted" }, t("in_english")),
    el("ul", { class: "stack tight" }, notes.map((note) => el("li", {}, line(note)))),
    hints(...above, ...notes),
  ];
}

export const ownNote = (note) => note && [el("p", { class: "muted" }, english(`${note}.`)), hints(note)];

// A ticket lasts ten minutes, so a new tab gets its own.
export function newTabButton(view, path, query) {
  return button(t("new_tab"), async () => {
    open(await view.ticket(path, { query }), "_blank", "noopener");
  });
}

export const reportFrame = async (view, title, path, query) =>
  el("iframe", { class: "report", title, src: await view.ticket(path, { query }) });
