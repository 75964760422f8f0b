// What each key does to the chosen idea or group. `offered` gets that idea or group, and `work` gets the desk too.
import { checkbox, el, field, fill, notice, segments, words } from "../kit.js";
import { conceptPicker, confirmMerge } from "./concepts.js";
import { studentName } from "./names.js";
import { t } from "./texts.js";

const codebookOf = (chosen) => ({ item: chosen.codebook[0], language: chosen.codebook[1] });

async function otherConcepts(chosen, { view }) {
  if (!chosen.codebook) return [];
  const { concepts } = await view.call("api/review/concepts", { query: codebookOf(chosen) });
  return concepts.filter((own) => own.concept_id !== chosen.concept_id);
}

const effectOfMerge = (chosen, into, { view }) =>
  view.call("api/review/merge", { query: { ...codebookOf(chosen), concept_id: chosen.concept_id, into } });

// A text that could not be saved is kept for this tab, even if its dialog is closed or the page reloaded.
function draftOf(idea) {
  const name = `ideameter.draft.${idea.idea_id}`;
  return { text: sessionStorage.getItem(name), keep: (text) => sessionStorage.setItem(name, text), drop: () => sessionStorage.removeItem(name) };
}

async function edit(idea, desk) {
  const draft = draftOf(idea);
  const area = el("textarea", {
    dir: "auto", required: true, autofocus: true, value: draft.text ?? [idea.text, ...idea.further].join("\n"),
    onkeydown(event) {
      // Enter also ends the composing of Chinese characters.
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      area.form.requestSubmit();
    },
  });
  const drawn = idea.box && checkbox(t("names_drawing"), { checked: idea.modality === "drawn" });
  // On its page, a held line is white.
  const showsWhole = desk.showsWhole && !idea.held;
  const paper = desk.scans.paper(idea, showsWhole);
  const scan = el("div", {}, paper);
  const sides = [[false, t("this_part")], [true, t("whole_page")]];
  area.rows = paper ? 10 : 4;
  const stored = desk.ask({
    title: [t("edit_question"), " ", el("span", { class: "muted" }, words(studentName(idea)))],
    wide: Boolean(paper),
    body: el("div", { class: paper ? "beside typing" : "" },
      paper && el("div", { class: "stack tight" }, scan,
        desk.scans.hasPage && segments(t("scan"), sides, showsWhole, (whole) => fill(scan, desk.scans.paper(idea, whole)))),
      el("div", { class: "stack" }, field(t("edit_label"), area, t("edit_hint")), drawn,
        idea.review?.includes("rejected") && notice("warning", t("stays_rejected")))),
    async submit(seen) {
      const [first, ...further] = area.value.trim().split("\n");
      if (!first) throw new Error(t("type_first"));
      draft.keep(area.value);
      // Lines that have become ideas of their own are edited there, and stay as they are.
      const text = [first, ...idea.parted, ...further].join("\n");
      await desk.store({ kind: "correct", idea_id: idea.idea_id, text, drawn: drawn ? drawn.control.checked : undefined }, seen);
      draft.drop();
    },
  });
  area.select();
  if (await stored) await desk.goOn();
}

async function move(idea, desk) {
  const picker = conceptPicker([{ concept: t("own_concept") }, ...await otherConcepts(idea, desk)]);
  const submit = (seen) => desk.store({ kind: "move", idea_id: idea.idea_id, into: picker.chosen().concept_id }, seen);
  if (await desk.ask({ title: t("move_question"), body: picker.node, confirm: t("action_move"), submit })) await desk.goOn();
}

async function merge(idea, desk) {
  const picker = conceptPicker(await otherConcepts(idea, desk));
  const effect = await desk.ask({
    title: t.parts("merge_pick", { concept: words(idea.concept) }), body: picker.node, confirm: t("show_effect"),
    submit: () => effectOfMerge(idea, picker.chosen().concept_id, desk),
  });
  if (!effect) return;
  const choice = { kind: "merge", codebook: idea.codebook, concept_id: idea.concept_id, into: effect.target.concept_id };
  await confirmMerge(effect, () => desk.unlessOvertaken(desk.store(choice, effect.version)));
  await desk.open();
}

async function rename(idea, desk) {
  const input = el("input", { required: true, maxlength: 80, dir: "auto", autocomplete: "off", value: idea.concept });
  const stored = desk.ask({
    title: t("rename_question"), body: field(t("rename_label"), input),
    submit: (seen) => desk.store({ kind: "rename", codebook: idea.codebook, concept_id: idea.concept_id, text: input.value }, seen),
  });
  input.select();
  if (await stored) await desk.open();
}

function askRating(idea, desk) {
  const [min, max] = idea.rating_scale;
  const input = el("input", { type: "number", required: true, min, max, step: "any" });
  const submit = (seen) => desk.store({ kind: "rate", idea_id: idea.idea_id, score: input.valueAsNumber }, seen);
  const picture = desk.isGrouped && el("div", { class: "drawings" }, el("figure", {}, desk.scans.crop(idea, t("drawing"))));
  return desk.ask({ title: t("action_rate"), body: el("div", { class: "stack" }, picture, field(t("rate_label", { min, max }), input)), submit });
}

async function rate(idea, desk) {
  if (await askRating(idea, desk)) await desk.goOn();
}

const plain = (kind) => async (idea, desk) => {
  await desk.store({ kind, idea_id: idea.idea_id }, idea.version);
  await desk.goOn();
};
const hasConcept = (idea) => idea.concept_id && idea.novel === false;

export const IDEA_ACTIONS = {
  a: { name: "action_accept", offered: (idea) => idea.can_count || idea.status === "blank", work: plain("accept") },
  r: { name: "action_reject", offered: (idea) => idea.status !== "blank" || idea.can_count, work: plain("reject") },
  x: { name: "action_not_given", offered: (idea) => !idea.has_answers, work: plain("not_given") },
  e: { name: "action_edit", offered: () => true, work: edit },
  m: { name: "action_move", offered: (idea) => idea.codebook && idea.can_count, work: move },
  g: { name: "action_merge", offered: hasConcept, work: merge },
  n: { name: "action_rename", offered: hasConcept, work: rename },
  s: { name: "action_rate", offered: (idea) => idea.rating_scale && idea.can_count, work: rate },
  p: { name: "whole_page", offered: (_, desk) => desk.scans.hasPage, work: (_, desk) => desk.turnPage() },
};

const storeGroup = (group, choice, desk) =>
  desk.store({ idea_ids: group.drawings.map((own) => own.idea_id), ...choice }, group.version, `groups/${group.id}/decisions`);

const onAll = (kind) => async (group, desk) => {
  await storeGroup(group, { kind }, desk);
  await desk.regroup();
};

async function nameGroup(group, desk) {
  const picker = conceptPicker(await otherConcepts(group, desk), { takesNew: true });
  const store = (into, text) => storeGroup(group, { kind: "name", into, text }, desk);
  const answer = await desk.ask({
    title: t("name_question"), body: picker.node,
    submit() {
      const { concept_id: into, text } = picker.chosen();
      // A group by look is itself a concept, which this merges for all students.
      return group.kind === "look" && into ? effectOfMerge(group, into, desk) : store(into, text);
    },
  });
  const submit = () => desk.unlessOvertaken(store(answer.target.concept_id));
  if (answer?.merged ? await confirmMerge(answer, submit) : answer) await desk.regroup();
}

async function takeOut(group, desk) {
  await desk.store({ kind: "move", idea_id: group.drawings[desk.marked].idea_id }, group.version);
  await desk.regroup();
}

async function rateMarked(group, desk) {
  if (await askRating(group.drawings[desk.marked], desk)) await desk.regroup();
}

export const GROUP_ACTIONS = {
  a: { name: "action_accept_all", offered: () => true, work: onAll("accept") },
  n: { name: "action_name", offered: () => true, work: nameGroup },
  r: { name: "action_reject_all", offered: (group) => group.kind !== "rejected", work: onAll("reject") },
  o: { name: "action_take_out", offered: (group) => group.codebook && group.size > 1, work: takeOut },
  s: { name: "action_rate_marked", offered: (group, desk) => group.drawings[desk.marked].rating_scale, work: rateMarked },
};
