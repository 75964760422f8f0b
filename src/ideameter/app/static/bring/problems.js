// What `check` refuses, with its proposal in plain words, and its notes.
import { hints } from "../hints.js";
import { button, card, el, notice, words } from "../kit.js";
import { controlsNamedIn, editStudy } from "./settings.js";
import { t } from "./texts.js";

const listed = (values) => el("strong", {}, words([values].flat().join(", ")));

function proposalLines({ columns = {}, items = {}, reading = {}, defaults = {} }) {
  const { drop_rows: dropped = {}, ...switches } = reading;
  const setting = (key, value) => (t.has(`propose_${key}`) ? t.parts(`propose_${key}`, { value: listed(value) })
    : [t.has(`set_${key}`) ? t(`set_${key}`) : key, value !== true && [": ", listed(value)]]);
  return [
    ...Object.entries(columns).map(([role, name]) => t.parts("propose_column", { use: t(`use_${role}`), value: listed(name) })),
    Object.keys(items).length > 0 && t.parts("propose_items", { value: listed(Object.keys(items)) }),
    ...Object.entries(dropped).map(([name, values]) => t.parts("propose_drop", { name: listed(name), value: listed(values) })),
    ...Object.entries({ ...switches, ...defaults }).map(([key, value]) => setting(key, value)),
  ].filter(Boolean);
}

function proposalCard(store) {
  const { proposal, problems } = store.state;
  const reasons = problems.filter((own) => own.proposed).map((own) => own.text);
  const otherwise = controlsNamedIn(store, reasons.join(" "), "proposal");
  const accept = () => store.edit({ do: "accept" }, { undo: t("accepted") });
  const node = card(t("proposal"),
    el("p", {}, t("proposal_text")),
    el("ul", {}, proposalLines(proposal).map((line) => el("li", {}, line))),
    el("div", { class: "row" },
      button(t("accept"), accept, { kind: "primary", icon: "check", "data-key": "accept" }),
      proposal.reading?.missing && button(t("not_missing"), () => store.set(["reading", "missing"], []))),
    otherwise.some(Boolean) && el("div", { class: "well stack tight" }, el("strong", {}, t("otherwise")), otherwise),
    el("details", { class: "folded", "data-key": "why" }, el("summary", {}, t("why")),
      el("div", { class: "stack" }, reasons.map((text) => el("p", { lang: "en" }, words(text))))));
  node.classList.add("proposal");
  return node;
}

function problemNotice(store, { text }, place) {
  const { study, files } = store.state;
  const named = files.filter((file) => text.startsWith(file.path) || text.startsWith(file.path.split("/").pop()));
  return el("div", { class: "card stack" },
    notice("error", el("span", { lang: "en" }, words(text))),
    hints(text),
    study.content && controlsNamedIn(store, text, `problem-${place}`),
    el("div", { class: "row" },
      /study/i.test(text) && study.text && button(t("edit_study"), () => editStudy(store), { kind: "small", icon: "edit" }),
      named.length === 1 && fileActions(store, named[0], t("without_file"))));
}

export function fileActions(store, file, label = t("remove_file")) {
  const { view, path, state } = store;
  const remove = () => store.change(() => view.call(`${path}/files`, { method: "DELETE", query: { path: file.path } }));
  const mayBeRoster = file.kind === "table" && state.scans.count > 0 && !/\.ya?ml$/i.test(file.path);
  return [
    mayBeRoster && button(t("is_roster"), () => store.set(["sheets", "roster"], file.path), { kind: "small" }),
    button(label, remove, { kind: "small", "aria-label": `${label}: ${file.path}` }),
  ];
}

export function drawProblems(store) {
  const { problems, proposal, study } = store.state;
  const missing = study.missing.length > 0 && notice("warning", t.parts("missing", { value: listed(study.missing) }));
  return [
    Object.keys(proposal).length > 0 && proposalCard(store),
    problems.filter((own) => !own.proposed).map((own, place) => problemNotice(store, own, place)),
    missing,
  ];
}

export function drawNotes(store) {
  const { notes } = store.state;
  return notes.length > 0 && card(t("notes"),
    el("ul", { class: "stack tight", lang: "en" }, notes.map((text) => el("li", {}, words(text)))),
    hints(...notes),
    controlsNamedIn(store, notes.join(" "), "notes"));
}
