// A job as a page shows it: its progress, Cancel, its error, and a way to continue.
//
//   jobPanel(view, job, { onEnd(job) })   `job` is what `describe_job` gave; onEnd is called at each end that it sees
//   await jobEnd(view, job, onChange)     the same without a panel; gives the ended job, or null if the page was left
//   jobTitle(job), jobState(job)          a text, and a badge
import { hints } from "../hints.js";
import { badge, button, commandBox, el, fill, notice, progress } from "../kit.js";
import { t } from "./texts.js";

const RETRY_MS = 1000;
// The labels of the command line's progress, under the step that a person is told of.
const STEPS = {
  scans: ["read"],
  reading: ["spread", "regroup", "ingest", "lexicon"],
  meaning: ["encode"],
  concepts: ["fit", "drawings", "equate", "assign"],
  printing: ["Printing"],
};
const SCORING = ["reading", "meaning", "concepts", "scores"];
const TONES = { done: "success", failed: "error", cancelled: "warning" };

export const jobTitle = (job) => t(t.has(`kind_${job.kind}`) ? `kind_${job.kind}` : "kind_other");
export const jobState = (job) => badge(t(`state_${job.state}`), TONES[job.state] ?? "info");

function stepOf(job) {
  if (!job.progress) return "starting";
  const step = Object.keys(STEPS).find((name) => STEPS[name].includes(job.progress.label));
  return step ?? (job.kind === "score" ? "scores" : "other");
}

// A class is one part in every step, so only the steps show how far it is.
function stepList(step) {
  const now = SCORING.indexOf(step === "scans" ? "reading" : step);
  return SCORING.map((name, place) =>
    el("li", { class: place < now && "done", "aria-current": place === now ? "step" : null }, t(`short_${name}`)));
}

export async function jobEnd(view, job, onChange = () => {}) {
  while (job.active) {
    try {
      job = await view.call(`api/jobs/${job.id}`, { query: { wait: true } });
      onChange(job);
    } catch (error) {
      if (view.signal.aborted) return null;
      // The app is away, and takes the job up again when it is back.
      if (error.status !== 0 && error.status !== 401) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
  return view.signal.aborted ? null : job;
}

export function jobPanel(view, job, { onEnd = () => {} } = {}) {
  const step = el("strong", { role: "status" });
  const count = el("span", { class: "muted" });
  const bar = progress(null, jobTitle(job));
  const cancel = button(t("cancel"), async () => draw(await act("cancel")));
  const steps = job.kind === "score" && el("ol", { class: "steps", style: { "margin-bottom": ".75rem" } });
  const working = el("div", { class: "stack tight" }, steps,
    el("div", { class: "row between" }, step, count), bar,
    el("div", { class: "row between" }, el("span", { class: "muted grow" }, t("goes_on")), cancel));
  const outcome = el("div", { class: "stack", role: "alert" });
  const output = el("pre", { class: "well" }, job.output);
  const printed = el("details", { class: "command" }, el("summary", {}, t("output")), output);
  const act = (action) => view.call(`api/jobs/${job.id}/${action}`, { json: {} });
  const again = (label) => button(label, async () => { follow(await act("resume")); }, { icon: "play" });

  function draw(now) {
    working.hidden = !now.active;
    cancel.disabled = now.state === "cancelling";
    // The progress file is empty for a moment whenever it is rewritten.
    if (now.progress || now.state !== "running" || !step.dataset.begun) {
      const { done = 0, total = 0 } = now.progress ?? {};
      const counts = total > 1 && done < total;
      const text = t(now.state === "running" ? `step_${stepOf(now)}` : `state_${now.state}`);
      if (step.textContent !== text) fill(step, text);
      if (steps) fill(steps, stepList(stepOf(now)));
      step.dataset.begun = now.progress ? "yes" : "";
      fill(count, counts && t("parts", { done, total }));
      if (counts && done) bar.value = done / total;
      else bar.removeAttribute("value");
    }
    if (now.output !== undefined && now.output !== output.textContent) fill(output, now.output);
    printed.hidden = !output.textContent;
    fill(outcome,
      now.state === "failed" && [notice("error", now.error), hints(now.error), again(t("retry"))],
      now.state === "cancelled" && [notice("warning", t("cancelled")), again(t("resume"))]);
    outcome.hidden = !outcome.firstChild;
  }

  async function follow(now) {
    draw(now);
    const ended = now.active && await jobEnd(view, now, draw);
    if (ended) onEnd(ended);
  }

  follow(job);
  return el("div", { class: "stack" }, working, outcome, el("div", {}, commandBox(job.lines), printed));
}
