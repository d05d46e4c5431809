// Each measure beside its goal, and how it has moved.

import { get } from "../api.js";
import { bars, trend } from "../charts.js";
import { h } from "../dom.js";
import { counted, duration, money, number, percent } from "../format.js";
import { badge, card, empty, tile } from "../parts.js";

/** @type {Record<string, (value: number) => string>} */
const SPELLINGS = { count: number, ratio: number, rate: percent, seconds: duration, usd: money };
/** @type {Record<string, string>} */
const COMPARISONS = { ">=": "at least", "<": "under" };

export const load = () => get("metrics");

/** @param {{measures: any[], stages: any[], agents: any[], confidence: any[]}} metrics */
export function render({ measures, stages, agents, confidence }) {
  const slowest = Math.max(...stages.map((it) => it.seconds)) || 1;
  return [
    h("div.tiles.wide", measures.map(measure)),
    h(
      "div.columns",
      chart(
        "Time by stage",
        stages.map((it) => [it.stage, it.seconds / slowest, duration(it.seconds)]),
      ),
      h(
        "div.stack",
        chart(
          "Successful runs by agent",
          agents.map((it) => [it.agent, it.successful / it.runs, `${it.successful} of ${it.runs}`]),
        ),
        chart("Success by assessed confidence", confidence.map(band)),
      ),
    ),
  ];
}

/** @param {any} measure */
function measure({ label, unit, value, series, comparison, goal, met }) {
  const spell = SPELLINGS[unit];
  const aim =
    comparison &&
    badge(
      met ? "met" : met === false ? "unmet" : "unknown",
      `${met ? "met" : "goal"}: ${COMPARISONS[comparison]} ${spell(goal)}`,
    );
  return tile(label, [spell(value), aim], null, trend(series, spell, goal));
}

/** @param {any} it */
const band = (it) => [
  `${percent(it.from)}–${percent(it.to)}`,
  it.actual,
  `${percent(it.actual)} of ${counted(it.runs, "run")}`,
];

/** @param {string} title @param {any[]} rows */
const chart = (title, rows) =>
  card(title, rows.length ? bars(rows) : empty("Nothing to show yet."));
