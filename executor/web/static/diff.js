// A commit's changes: one fold for each file, with long unchanged stretches folded too.

import { get } from "./api.js";
import { toast } from "./dialogs.js";
import { linesOf } from "./diff-lines.js";
import { h, redraw } from "./dom.js";
import { counted } from "./format.js";
import { badge, empty } from "./parts.js";

/**
 * @typedef {import("./diff-lines.js").Line} Line
 * @typedef {import("./diff-lines.js").Margin} Margin
 * @typedef {{ path: string, old_path: string | null, status: string, modes: string[] | null,
 *   binary: boolean, added: number, removed: number, kind: string, notes: string[],
 *   lines: Line[] | null, cut: boolean }} ChangedFile
 * @typedef {{ commit: string, files: ChangedFile[] }} Changes
 */

/** @type {Map<string, Promise<Changes>>} */
const loaded = new Map();

/**
 * A commit never changes, so it is fetched once.
 * @param {string} commit
 */
export function loadDiff(commit) {
  const changes = loaded.get(commit) ?? get("changes", commit);
  loaded.set(commit, changes);
  changes.catch(() => loaded.delete(commit));
  return changes;
}

/**
 * @param {Changes} changes
 * @param {(file: ChangedFile) => Margin} [marginOf] lets the reader comment on lines
 */
export const diffOf = ({ commit, files }, marginOf) =>
  files.length === 0
    ? empty("It changes no file.")
    : files.map((file) =>
        h(
          "details.changed-file",
          { key: `${commit} ${file.path}`, open: "" },
          heading(file),
          file.notes.map((note) => h("p.remark.doubt", note)),
          remarks(file).map((remark) => h("p.remark.muted", remark)),
          file.lines ? linesOf(file.lines, marginOf?.(file)) : offer(commit, file),
        ),
      );

/** @param {{ added: number, removed: number }} counts */
export const lineCounts = ({ added, removed }) =>
  h("span.line-counts", h("span.good", `+${added}`), " ", h("span.bad", `−${removed}`));

/** @param {ChangedFile} file */
const heading = (file) =>
  h(
    "summary",
    h("span.path", file.old_path ? `${file.old_path} → ${file.path}` : file.path),
    file.status !== "changed" && badge(file.status),
    file.kind !== "code" && badge(file.kind === "gate" ? "warning" : "test", file.kind),
    !file.binary && lineCounts(file),
  );

/** @param {ChangedFile} file */
const remarks = ({ binary, modes, cut, path }) =>
  [
    binary && "A binary file.",
    modes && `Its mode changes from ${modes[0]} to ${modes[1]}.`,
    cut && `Too long to show in full. \`vc diff\` prints all of ${path}.`,
  ].filter(Boolean);

/**
 * @param {string} commit
 * @param {ChangedFile} file
 */
function offer(commit, file) {
  const onclick = () =>
    get("changes", commit, { path: file.path }).then(
      ({ files }) => {
        Object.assign(file, files[0]);
        redraw();
      },
      (error) => toast(error.message, "bad"),
    );
  return h(
    "button.unfold",
    { onclick },
    `Show ${counted(file.added + file.removed, "changed line")}`,
  );
}
