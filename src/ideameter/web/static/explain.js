// How one response earned its scores, for a student's page and the try-it page. It needs kit.css only.
//
//   explainResponse({ ideas, score, rule, students, min_students, picture, more })   gives an element
//
//   ideas, score    the response's rows of `ideas` and its row of `item_scores`, as a run or the service gives them
//   rule            the item's `Rule`, as `rule.model_dump(exclude={"phrases"})`; without it, no rule is stated
//   students        how many of the norms' students gave an idea for the item, and `min_students` how many it takes
//   picture(idea)   gives an element that shows an idea's drawing, if the page has one; more(idea) anything further
//
// The scores that it shows are those of `score`. `credit` only says which idea earned which part of them.
import { badge, el, fixed, language, notice, number, percent, stats, words } from "./kit.js";
import { REASONS, t } from "./explain-texts.js";

// `scoring.points.SPARE_CLAUSE`.
const SPARE_CLAUSE = "a further clause of a description, which the checklist lacks";
const ALL_SCORES = ["fluency", "flexibility", "originality", "rated"];
const SOURCES = {
  caption: "by_caption", label: "by_label", "captioned drawings": "by_captioned", "image model": "by_image_model",
  resemblance: "by_resemblance", look: "by_look", review: "by_review", none: "by_nothing",
};

const sum = (values) => values.reduce((total, value) => total + value, 0);
export const listOf = (names) => new Intl.ListFormat(language()).format(names);
export const scoreName = (name) => t(`score_${name}`);
export const dimensionName = (name) => t("rated_dimension", { name: name.replaceAll("_", " ") });
// The run's own notes are in English.
export const english = (text) => text && el("span", { lang: "en" }, text[0].toUpperCase() + text.slice(1));
// Sentences, one after another. Chinese leaves no space between them.
export const sentences = (...parts) =>
  parts.filter(Boolean).flatMap((part, place) => [place > 0 && language() !== "zh" && " ", part]);

// The rated dimensions of a row, other than originality.
const dimensionsOf = (row) => Object.keys(row).flatMap((column) => column.match(/^rated_(.+)_note$/)?.[1] ?? []);

// Gives each idea its part in the three scores. A concept's first idea earns them, and its later ones nothing.
export function credit(ideas) {
  const firsts = new Map();
  const categories = new Set();
  return ideas.toSorted((one, other) => one.position - other.position).map((idea, place) => {
    const line = { idea, number: place + 1, fluency: 0, flexibility: 0, originality: 0 };
    if (idea.status !== "ok" || idea.reason === SPARE_CLAUSE) return line;
    if (firsts.has(idea.concept_id)) return { ...line, repeats: firsts.get(idea.concept_id) };
    firsts.set(idea.concept_id, line.number);
    const flexibility = Number(!categories.has(idea.category));
    categories.add(idea.category);
    return { ...line, fluency: 1, flexibility, originality: idea.rarity ?? 0 };
  });
}

function wordless(idea) {
  if (idea.status === "blank") return t("text_blank");
  if (/\ba name\b/.test(idea.reason ?? "")) return t("text_name");
  return t(idea.modality === "drawn" && idea.status !== "unreadable" ? "text_drawing" : "text_unread");
}

function whyNot(idea) {
  if (idea.status === "unreadable") return t("not_unreadable");
  if (idea.status === "blank") return t("not_blank");
  if (Object.hasOwn(REASONS, idea.reason)) return t(REASONS[idea.reason]);
  return t.parts("not_counted", { reason: el("span", { lang: "en" }, idea.reason ?? idea.status) });
}

// With as many digits as it takes, so that a share just under 5% does not read as 5%, nor a small one as 0%.
function shareOf(share, rule) {
  const edges = [0, rule?.rare_below, rule?.uncommon_below].filter((edge) => edge !== share);
  return percent(share, [1, 2, 3].find((digits) => !edges.includes(Number(share.toFixed(digits + 2)))) ?? 4);
}

function whyPoints(idea, { rule, students }) {
  if (rule?.unlisted != null) return idea.rarity != null && t(idea.novel ? "unlisted" : "listed");
  if (idea.share == null) return null;
  if (idea.novel) return t(idea.rarity == null ? "novel" : "novel_rare");
  const share = shareOf(idea.share, rule);
  const given = students
    ? t("given_by", { count: Math.round(idea.share * students), all: students, share })
    : t("given_by_share", { share });
  if (!rule || idea.rarity == null) return given;
  return sentences(given, t(idea.share < rule.rare_below ? "rare" : idea.share < rule.uncommon_below ? "uncommon" : "common"));
}

function ratingsOf(idea) {
  const rating = (name, value, source) => value != null && t(source === "human" ? "rating_human" : "rating", { name, value: fixed(value) });
  return [
    rating(scoreName("rated"), idea.rated_originality, idea.rated_source),
    ...dimensionsOf(idea).map((name) => rating(dimensionName(name), idea[`rated_${name}`], idea[`rated_${name}_source`])),
  ];
}

function ideaLine(line, response) {
  const { idea } = line;
  const { score, picture, more } = response;
  const counts = line.fluency > 0;
  const grouped = idea.status === "ok" && idea.reason !== SPARE_CLAUSE;
  const earned = counts ? [
    score?.fluency != null && badge(t("plus_idea"), "info"),
    score?.flexibility != null && line.flexibility > 0 && badge(t("plus_category"), "info"),
    score?.originality != null && badge(t("plus_points", { count: line.originality }), line.originality ? "success" : ""),
  ] : badge(t(line.repeats ? "counts_once" : idea.status === "unreadable" ? "waits" : "no_count"), idea.status === "unreadable" ? "warning" : "");
  const why = counts ? whyPoints(idea, response)
    : line.repeats ? t("repeats", { number: line.repeats })
      : idea.status === "ok" ? t("spare_clause") : whyNot(idea);
  const examples = idea.nearest_examples?.map((own, place) => [place > 0 && " · ", words(own.text)]) ?? [];
  return el("li", { class: "stack tight idea", style: { "break-inside": "avoid" } },
    el("div", { class: "row between" },
      el("strong", { style: { flex: "1 1 16rem" } }, `${line.number}. `, idea.text ? words(idea.text) : wordless(idea)),
      el("span", { class: "row earned" }, earned)),
    picture?.(idea),
    grouped && el("p", { class: "muted" }, sentences(
      idea.concept && t.parts("concept", { name: words(idea.concept) }),
      idea.category && t.parts("category", { name: words(idea.category) }),
      SOURCES[idea.concept_source] && t(SOURCES[idea.concept_source]))),
    el("p", { class: "muted" }, sentences(why, ...ratingsOf(idea), idea.status === "ok" && idea.review_reason && t("flagged"))),
    examples.length > 0 && el("p", { class: "muted" }, t(idea.novel ? "nearest" : "alike"), examples),
    more?.(idea));
}

function meanOfRatings(ideas, column, mean) {
  const ratings = ideas.filter((idea) => idea.status === "ok" && idea[column] != null).map((idea) => idea[column]);
  // Where drawings are rated on a scale of their own, the mean is that of the texts.
  const isOfAll = Math.abs(sum(ratings) / ratings.length - mean) < 1e-6;
  return isOfAll ? t("mean_of_ratings", { count: ratings.length }) : t("mean_of_texts");
}

function totals(lines, { ideas, score, rule }) {
  const applies = (name) => (rule?.scores ?? ALL_SCORES).includes(name);
  const counted = lines.filter((line) => line.fluency);
  const repeats = lines.filter((line) => line.repeats).length;
  const working = {
    fluency: [t("different_ideas", { count: counted.length }), repeats > 0 && t("once_only", { count: repeats })].filter(Boolean).join(""),
    flexibility: t("categories", { count: score.flexibility }),
    originality: counted.length > 1 ? `${counted.map((line) => number(line.originality)).join(" + ")} = ${number(score.originality)}`
      : t("points", { count: score.originality }),
  };
  const three = Object.keys(working).filter(applies);
  const isExplained = (name) => sum(lines.map((line) => line[name])) === score[name];
  return stats([
    ...three.map((name) => [scoreName(name), score[name], score[name] == null ? t("not_scored") : isExplained(name) && working[name]]),
    score.raw_sum != null && three.length > 1 &&
      [scoreName("raw_sum"), score.raw_sum, `${three.map((name) => number(score[name])).join(" + ")} = ${number(score.raw_sum)}`],
    score.rated_mean != null &&
      [scoreName("rated"), fixed(score.rated_mean), meanOfRatings(ideas, "rated_originality", score.rated_mean)],
    ...dimensionsOf(score).map((name) => score[`rated_${name}_mean`] != null &&
      [dimensionName(name), fixed(score[`rated_${name}_mean`]), meanOfRatings(ideas, `rated_${name}`, score[`rated_${name}_mean`])]),
  ]);
}

// Says the item's rule, or why rarity earns no points here.
function ruleInWords({ score, rule, students, min_students: needed }) {
  if (!rule) return t("rule_once");
  const [rare, uncommon, common] = rule.points;
  const isTooFew = students != null && needed != null && students < needed;
  let points = null;
  if (!rule.scores.includes("originality")) points = null;
  else if (rule.unlisted != null) points = t("rule_checklist", { count: rule.unlisted });
  else if (!students && score.originality == null) points = t("rule_no_group");
  else if (isTooFew) points = t("rule_too_few", { count: students, needed });
  else {
    const edges = { rare_below: percent(rule.rare_below, 2), uncommon_below: percent(rule.uncommon_below, 2) };
    points = sentences(t("rule_rarity", { count: rare, uncommon, common, ...edges }), students && t("rule_group", { count: students }));
  }
  return sentences(points, t(rule.exact ? "rule_exact" : "rule_once"),
    rule.scores.length < ALL_SCORES.length && t("rule_only", { scores: listOf(rule.scores.map(scoreName)) }),
    rule.weight !== 1 && t(rule.weight ? "rule_weight" : "rule_no_weight", { weight: rule.weight }));
}

function whyProvisional({ ideas, score }) {
  if (ideas.some((idea) => idea.status === "unreadable")) return t("provisional_unread");
  return t(score.note?.includes("another language") ? "provisional_language" : "provisional_junk");
}

export function explainResponse(response) {
  const { ideas, score, rule, students, min_students: needed } = response;
  const lines = credit(ideas);
  // The rule's own sentence says that there are too few students.
  const isSaid = score.provisional || (rule?.unlisted == null && rule?.scores.includes("originality") && (!students || students < needed));
  return el("div", { class: "stack explained" },
    score.provisional && notice("warning", sentences(whyProvisional(response), t("provisional"))),
    totals(lines, response),
    el("ol", { class: "list" }, lines.map((line) => ideaLine(line, response))),
    el("p", { class: "well muted" }, sentences(el("strong", {}, t("rule")), ruleInWords(response),
      score.rated_mean != null && lines.some((line) => line.repeats) && t("rule_ratings"))),
    !isSaid && score.note && el("p", { class: "muted" }, english(`${score.note}.`)));
}
