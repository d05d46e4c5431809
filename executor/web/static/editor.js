// Changing an issue. Each change names the values that were seen, and is refused if they are gone.

import { post } from "./api.js";
import { ask, toast } from "./dialogs.js";
import { h } from "./dom.js";

/** @typedef {Record<string, any>} Fields */

export const PRIORITIES = ["0", "1", "2", "3", "4"].map((it) => [it, `P${it}`]);
export const TYPES = "bug feature task epic chore decision spike story milestone"
  .split(" ")
  .map((it) => [it, it]);
export const TEXTS = {
  description: "Description",
  design: "Design",
  acceptance_criteria: "Acceptance criteria",
  notes: "Notes",
};

/** Dialogs that were left unsaved, by issue. @type {Map<string, HTMLDialogElement>} */
const drafts = new Map();
/** The issue as its page showed it when the dialog was last opened. @type {Fields} */
let seen;

/** @param {Fields} attributes @param {string[][]} choices values with their labels @param {string} [chosen] */
export function select(attributes, choices, chosen = "") {
  const all = choices.some(([value]) => value === chosen)
    ? choices
    : [...choices, [chosen, chosen]];
  return h(
    "select",
    attributes,
    all.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );
}

/** @param {Fields} issue @param {string} verb @param {object} body */
async function change(issue, verb, body) {
  try {
    const { message, warnings } = await post(["issues", issue.id, verb], body);
    toast([message, ...warnings].join("\n"), warnings.length ? "warn" : "good");
  } finally {
    dispatchEvent(new Event("acted"));
  }
}

/** @param {Fields} issue @param {Fields} fields */
const save = (issue, fields) =>
  change(issue, "edit", {
    fields,
    seen: Object.fromEntries(Object.keys(fields).map((it) => [it, issue[it] ?? null])),
  });

/** @param {Fields} issue @param {string} route @param {Parameters<typeof ask>[0]} question */
const afterAsking = (issue, route, question) =>
  h(
    "button",
    {
      key: route,
      onclick: () =>
        ask(question, (message) =>
          change(issue, route, { message, seen: { status: issue.status } }),
        ),
    },
    question.verb,
  );

/** @param {Fields} issue */
export const comment = (issue) =>
  afterAsking(issue, "comment", {
    verb: "Comment",
    title: `Comment on ${issue.id}`,
    field: "Your comment",
    required: true,
    explanation: "The next agent that works on it reads your comment.",
  });

/** @param {Fields} issue */
export const closeOrReopen = (issue) =>
  issue.status === "closed"
    ? afterAsking(issue, "reopen", {
        verb: "Reopen",
        title: `Reopen ${issue.id}?`,
        field: "Why, if you like",
        explanation: "It goes back to the backlog. What has landed for it stays.",
      })
    : afterAsking(issue, "close", {
        verb: "Close",
        title: `Close ${issue.id}?`,
        field: "Why, if you like",
        explanation: "It leaves the backlog, and the issues that it blocks can start.",
      });

/** @param {Fields} issue */
export function priority(issue) {
  /** @param {Event} event */
  function onchange(event) {
    const menu = /** @type {HTMLSelectElement} */ (event.target);
    save(issue, { priority: Number(menu.value) }).catch((error) => {
      menu.value = String(issue.priority);
      toast(error.message, "bad");
    });
  }
  return select({ "aria-label": "Priority", onchange }, PRIORITIES, String(issue.priority));
}

/** @param {Fields} issue */
export const edit = (issue) => h("button", { key: "edit", onclick: () => open(issue) }, "Edit");

/** @param {Fields} issue */
function open(issue) {
  const dialog = drafts.get(issue.id) ?? editor(issue);
  seen = issue;
  document.body.append(dialog);
  dialog.showModal();
}

/** Escape keeps what was typed for the next time, and Discard does not. @param {Fields} issue */
function editor(issue) {
  const problem = h("p.problem", { role: "alert" });
  const confirm = h("button.primary", "Save");
  const form = /** @type {HTMLFormElement} */ (
    h(
      "form",
      { onsubmit, oninput: () => drafts.set(issue.id, dialog) },
      h("h2", `Edit ${issue.id}`),
      issue.status === "in_progress" &&
        h(
          "p.doubt",
          "It is being worked on. A run does not land on an issue that was rewritten meanwhile.",
        ),
      inputs(issue),
      h(
        "div.actions",
        problem,
        h("button", { type: "button", onclick: finish }, "Discard"),
        confirm,
      ),
    )
  );
  const dialog = /** @type {HTMLDialogElement} */ (
    h("dialog.editor", { "aria-label": `Edit ${issue.id}`, onclose: () => dialog.remove() }, form)
  );
  const untouched = new FormData(form);

  function finish() {
    drafts.delete(issue.id);
    dialog.close();
  }

  /** @param {Event} event */
  async function onsubmit(event) {
    event.preventDefault();
    /** @type {Fields} */
    const fields = Object.fromEntries(
      [...new FormData(form)].filter(([name, value]) => value !== untouched.get(name)),
    );
    if ("labels" in fields)
      fields.labels = fields.labels
        .split(",")
        .map((/** @type {string} */ it) => it.trim())
        .filter(Boolean);
    confirm.toggleAttribute("disabled", true);
    await save(seen, fields).then(finish, (error) => problem.replaceChildren(error.message));
    confirm.toggleAttribute("disabled", false);
  }
  return dialog;
}

/** @param {Fields} issue */
const inputs = (issue) => [
  h("label", "Title", h("input", { name: "title", value: issue.title, required: "" })),
  Object.entries(TEXTS).map(([name, label]) =>
    h("label", label, h("textarea", { name }, issue[name])),
  ),
  h(
    "div.tiles",
    h("label", "Type", select({ name: "issue_type" }, TYPES, issue.issue_type)),
    h("label", "Assignee", h("input", { name: "assignee", value: issue.assignee ?? "" })),
    h(
      "label",
      "Labels, with commas",
      h("input", { name: "labels", value: (issue.labels ?? []).join(", ") }),
    ),
  ),
];
