// Comments on lines. They are kept in this browser until their work is sent back.

import { nameOf } from "../diff-lines.js";
import { h, redraw } from "../dom.js";

/**
 * @typedef {import("../diff-lines.js").Line} Line
 * @typedef {{ id: string, path: string, line: number, about: string, text: string }} Draft
 */

/** @param {string} run */
export const commentsKey = (run) => `comments ${run}`;

/** @param {string} run @returns {Draft[]} */
const drafts = (run) => JSON.parse(localStorage.getItem(commentsKey(run)) ?? "[]");

/** @param {string} run @param {Draft[]} all */
function save(run, all) {
  if (all.length > 0) localStorage.setItem(commentsKey(run), JSON.stringify(all));
  else localStorage.removeItem(commentsKey(run));
}

/** @param {string} run @param {Draft[]} all */
function keep(run, all) {
  save(run, all);
  redraw();
}

/** @param {string} run */
export const commentsOn = (run) =>
  drafts(run)
    .filter(({ text }) => text.trim())
    .map(({ path, line, about, text }) => ({ path, line, text: about + text }));

/**
 * @param {string} run
 * @param {import("../diff.js").ChangedFile} file
 * @returns {import("../diff-lines.js").Margin}
 */
export function margin(run, { path, lines }) {
  const idOf = (/** @type {Line} */ line) => `${nameOf(line)} of ${path}`;
  const written = new Map(drafts(run).map((it) => [it.id, it]));
  return {
    comment(line) {
      const id = idOf(line);
      if (!written.has(id))
        keep(run, [...drafts(run), { id, path, text: "", ...place(line, lines ?? []) }]);
      document.getElementById(encodeURIComponent(id))?.focus();
    },
    below(line) {
      const draft = written.get(idOf(line));
      return draft && editor(run, draft);
    },
  };
}

/**
 * The agent sees its work as it is now, so a removed line is quoted, at the place where it was.
 * @param {Line} line
 * @param {Line[]} lines
 */
function place(line, lines) {
  if (line.new) return { line: line.new, about: "" };
  const before = lines.slice(0, lines.indexOf(line)).findLast((it) => it.new);
  const text = line.pieces.map(([, piece]) => piece).join("");
  return { line: before?.new ?? 1, about: `(about the removed line \`${text.trim()}\`) ` };
}

/** @param {string} run @param {Draft} draft */
function editor(run, { id, text }) {
  const oninput = (/** @type {{ target: HTMLTextAreaElement }} */ { target }) =>
    save(
      run,
      drafts(run).map((it) => (it.id === id ? { ...it, text: target.value } : it)),
    );
  const onclick = () =>
    keep(
      run,
      drafts(run).filter((it) => it.id !== id),
    );
  const field = {
    id: encodeURIComponent(id),
    rows: 2,
    "aria-label": `Your comment on ${id}`,
    oninput,
    onchange: redraw,
  };
  return h(
    "div.comment",
    { key: id },
    h("textarea", { ...field, placeholder: "What should change here?" }, text),
    h("button", { onclick }, "Remove"),
  );
}
