// Comparing groups and waves: the choices, the job, and its sentences and report.
import { jobPanel } from "../jobs/panel.js";
import { button, card, commandBox, el, empty, errorSlot, field, fill, notice, once, pageHead, select, words } from "../kit.js";
import { newTabButton, notesList, reportFrame, unappliedNotice, useStyle } from "./parts.js";
import { t } from "./texts.js";

const ROUTE = "api/results/comparisons";
// The words of `ideameter compare` for no groups, and for the waves as groups.
const NONE = "none";
const WAVE = "wave";
const FILES = ["report.html", "effects.csv", "means.csv", "wide.csv"];

async function start(view, options) {
  const { name } = await view.call(ROUTE, { json: options });
  view.go("compare", { ...options, name });
}

// The earlier wave and the later one. "" stands for all later waves, and the earlier one itself for that wave alone.
function waveChoice(waves, given) {
  const named = waves.includes(given) ? [given, given] : given?.split(",") ?? [];
  const first = select(waves.map((name) => [name]), { value: named[0] ?? waves[0] });
  const second = select([]);
  const offer = (wanted) => {
    const others = waves.filter((name) => name !== first.value);
    const later = waves.slice(waves.indexOf(first.value) + 1);
    const options = [...others.map((name) => [name, name]), later.length > 1 && ["", t("all_later")], [first.value, t("this_wave_only")]].filter(Boolean);
    fill(second, options.map(([value, label]) => el("option", { value }, label)));
    second.value = options.some(([value]) => value === wanted) ? wanted : later.length > 1 ? "" : later[0] ?? first.value;
  };
  offer(named.length === 2 ? named[1] : null);
  first.addEventListener("change", () => offer(null));
  return {
    fields: [field(t("first_wave"), first), field(t("second_wave"), second)],
    value() {
      const chosen = second.value ? [...new Set([first.value, second.value])] : waves.slice(waves.indexOf(first.value));
      return chosen.join() === waves.join() ? undefined : chosen.join();
    },
  };
}

function choices(view, { columns, waves, returning }) {
  const { params } = view;
  const groupings = columns.filter((column) => column.groups);
  const several = waves.length > 1;
  const title = (name) => (["school", "grade", "gender"].includes(name) ? t(name) : name);
  const options = [
    ...groupings.map(({ name }) => [name, title(name)]),
    several && returning !== false && [NONE, t("no_groups")],
    several && (!returning || waves.length > 2) && [WAVE, t("waves_as_groups")],
  ].filter(Boolean);
  if (!options.length) return card(null, empty(t("nothing_to_compare"), t("nothing_to_compare_hint")));
  const usual = groupings.find((column) => column.assigned)?.name ?? (several ? (returning === false ? WAVE : NONE) : options[0][0]);
  const by = select(options, { value: options.some(([value]) => value === params.by) ? params.by : usual });
  const reference = select([]);
  const referenceField = field(t("reference"), reference);
  const cluster = select([["", t("automatic")], [NONE, t("no_clusters")], ...columns.map(({ name }) => [name, title(name)])], { value: params.cluster ?? "" });
  const span = several && waveChoice(waves, params.waves);
  const offer = (wanted) => {
    const groups = by.value === WAVE ? waves : groupings.find((column) => column.name === by.value)?.groups ?? [];
    fill(reference, el("option", { value: "" }, t("usual_reference")), groups.map((name) => el("option", { value: name }, name)));
    reference.value = groups.includes(wanted) ? wanted : "";
    referenceField.hidden = !groups.length;
  };
  offer(params.reference);
  by.addEventListener("change", () => offer(null));
  const error = errorSlot();
  const onsubmit = once(async () => {
    error.clear();
    const chosen = { by: by.value, waves: span ? span.value() : undefined, reference: reference.value || undefined, cluster: cluster.value || undefined };
    await start(view, chosen).catch(error.show);
  });
  return el("form", { class: "card stack", onsubmit },
    el("div", { class: "grid choices" }, field(t("groups"), by), referenceField, span && span.fields),
    el("details", { open: Boolean(params.cluster) }, el("summary", { class: "muted" }, t("clusters")), field(t("cluster"), cluster, t("cluster_hint"))),
    error, el("button", { type: "submit", class: "primary" }, t("compare")));
}

const describe = ({ by, waves }) => [by && by !== WAVE ? t.parts("by_column", { name: words(by) }) : t("by_waves"),
  waves.length > 0 && [" · ", words(waves.join(" → "))]];

async function result(view, name) {
  const found = await view.call(`${ROUTE}/${encodeURIComponent(name)}`).catch((error) => (error.status === 404 ? { error } : Promise.reject(error)));
  if (found.error) return notice("error", found.error.message);
  if (found.job) return card(null, jobPanel(view, found.job, { onEnd: (job) => job.state === "done" && view.redraw() }));
  if (found.stale) {
    return card(describe(found), notice("warning", t("stale_comparison")), button(t("compare_again"), () => start(view, found.options), { kind: "primary" }));
  }
  const path = `${ROUTE}/${encodeURIComponent(name)}`;
  return [
    card(describe(found),
      el("div", { class: "stack findings", lang: "en" }, found.summary.map((sentence) => el("p", { class: "well" }, sentence))),
      notesList(found.notes, found.summary),
      el("div", { class: "row" }, newTabButton(view, `${path}/report`),
        FILES.map((file) => button(t(`compared_${file}`), () => view.download(`${path}/files/${file}`), { icon: "download" }))),
      view.app.only_run && el("p", { class: "muted" }, t("not_kept")),
      commandBox(found.lines)),
    await reportFrame(view, t("comparison_report"), `${path}/report`),
  ];
}

export async function show(view) {
  const { name } = view.params;
  const [design, shown] = await Promise.all([view.call(ROUTE), name && result(view, name), useStyle(view)]);
  const others = design.made.filter((own) => own.name !== name);
  fill(view.root, pageHead(t("compare"), t("compare_lead")), unappliedNotice(view, design.unapplied), choices(view, design), shown,
    others.length > 0 && card(t("earlier_comparisons"), el("ul", { class: "list" }, others.map((own) => el("li", {},
      el("a", { href: view.link("compare", { ...own.options, name: own.name }) }, describe(own)), " ",
      own.groups.length > 0 && el("span", { class: "muted" }, t.parts("against", { name: words(own.groups[0]) })))))));
}
