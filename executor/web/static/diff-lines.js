// The lines of one file's diff.

import { h, redraw } from "./dom.js";
import { counted } from "./format.js";

/**
 * @typedef {{ sign: string, old: number | null, new: number | null, pieces: string[][] }} Line
 * @typedef {{ comment: (line: Line) => void, below: (line: Line) => Element | undefined }} Margin
 */

const CONTEXT = 3;
const SHORTEST_FOLD = 4;
/** @type {Record<string, string>} */
const STYLES = { "+": "added", "-": "removed", " ": "same" };
/** @type {WeakSet<Line>} the first line of each stretch that the reader has unfolded */
const unfolded = new WeakSet();

/**
 * @param {Line[]} lines
 * @param {Margin} [margin]
 */
export const linesOf = (lines, margin) =>
  h(
    "div.lines",
    stretches(lines, margin).map(({ isFar, lines }) =>
      isFar && lines.length >= SHORTEST_FOLD && !unfolded.has(lines[0])
        ? fold(lines)
        : lines.map((line) => [row(line, margin), margin?.below(line)]),
    ),
  );

/**
 * Group the lines by whether they are far from every change and comment.
 * @param {Line[]} lines
 * @param {Margin} [margin]
 */
function stretches(lines, margin) {
  const matters = lines.map((line) => line.sign !== " " || Boolean(margin?.below(line)));
  /** @type {{ isFar: boolean, lines: Line[] }[]} */
  const found = [];
  lines.forEach((line, at) => {
    const isFar = !matters.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1).includes(true);
    const last = found.at(-1);
    if (last?.isFar === isFar) last.lines.push(line);
    else found.push({ isFar, lines: [line] });
  });
  return found;
}

/** @param {Line[]} lines */
function fold(lines) {
  const onclick = () => {
    unfolded.add(lines[0]);
    redraw();
  };
  return h("button.unfold", { onclick }, `Show ${counted(lines.length, "unchanged line")}`);
}

/** @param {Line} line */
export const nameOf = (line) => (line.new ? `line ${line.new}` : `removed line ${line.old}`);

/**
 * @param {Line} line
 * @param {Margin} [margin]
 */
function row(line, margin) {
  const code = line.pieces.map(([role, text]) => (role ? h(`span.syntax-${role}`, text) : text));
  if (!STYLES[line.sign]) return h("div.line.aside", h("span"), h("code", code));
  const numbers = [h("span", line.old), h("span", line.new)];
  const button = {
    onclick: () => margin?.comment(line),
    "aria-label": `Comment on ${nameOf(line)}`,
    tabindex: line.sign === " " ? -1 : 0,
  };
  return h(
    `div.line.${STYLES[line.sign]}`,
    { key: nameOf(line) },
    margin ? h("button.numbers", button, numbers) : h("span.numbers", numbers),
    h("code", h("span.sign", line.sign), code),
  );
}
