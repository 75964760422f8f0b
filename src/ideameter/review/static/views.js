import { el, number, reasons, scoreCards, words } from "./shared.js";

const MARGIN = 0.04;

export const textOf = (idea) => (idea.lines.length ? idea.lines.join("\n") : idea.text);
const shownText = (idea) => words(textOf(idea) || (idea.status === "blank" ? "(blank)" : "(not read)"));
const student = (idea) => [idea.school, idea.wave, idea.student_id].filter(Boolean).join(" / ");
const state = (idea) => (idea.review ? el("span", { class: "decided" }, `✓ ${idea.review}`) : idea.review_reason ?? idea.reason);

export function row(idea) {
  return [shownText(idea), el("span", { class: "muted" }, words(student(idea)), " · ", words(idea.item), state(idea) && [" · ", state(idea)])];
}

// The idea's box with some of the page around it, or the whole page.
export function picture(page, idea, whole) {
  const [left, top, right, bottom] = idea.box?.split(" ").map(Number) ?? [0, 0, 1, 1];
  const [x0, y0, x1, y1] = whole
    ? [0, 0, 1, 1]
    : [left - MARGIN, top - MARGIN, right + MARGIN, bottom + MARGIN].map((edge) => Math.max(0, Math.min(1, edge)));
  const [width, height] = [page.width, page.height].map((side) => side * (whole ? 1 : 2));
  const canvas = el("canvas", {
    width: Math.ceil((x1 - x0) * width), height: Math.ceil((y1 - y0) * height), role: "img", "aria-label": "The scan",
  });
  const pen = canvas.getContext("2d");
  pen.translate(-x0 * width, -y0 * height);
  pen.drawImage(page, 0, 0, width, height);
  Object.assign(pen, { strokeStyle: "#e69f00", lineWidth: 2 });
  pen.strokeRect(left * width - 4, top * height - 4, (right - left) * width + 8, (bottom - top) * height + 8);
  return canvas;
}

export function detail(idea, scan) {
  const sure = idea.confidence > 0 && `, confidence ${number(idea.confidence)}`;
  return [
    el("h2", {}, words(student(idea)), " · ", words(idea.item)),
    idea.prompts.length === 1 && el("p", { class: "muted" }, words(idea.prompts[0])),
    el("div", { class: "beside" },
      scan && el("div", {}, scan),
      el("div", {},
        el("p", { class: "reading" }, shownText(idea)),
        el("p", { class: "muted" }, idea.modality, sure, " · ", words(idea.source), idea.page ? `, page ${idea.page}` : `, row ${idea.source_row}`),
        reasons(idea))),
    idea.decisions.map((own) => el("p", { class: "decided" }, `✓ ${own.kind}: `, words(own.who), `, ${new Date(own.when).toLocaleString()}`)),
    idea.unapplied && el("p", { class: "note" }, "The scores below do not take this in yet."),
    el("h2", {}, "The student's scores for this item"),
    scoreCards(idea.score),
    el("p", { class: "note" }, idea.score.note),
    el("ol", {}, idea.response.map((own) =>
      el("li", {}, shownText(own), el("span", { class: "muted" }, " → ", words(own.concept ?? own.status), own.review && ` (${own.review})`)))),
  ];
}
