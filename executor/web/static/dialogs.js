// Asking a person, and telling them.

import { $, h } from "./dom.js";

const TOAST_MS = 8000;

/** Bad news stays until a click or Escape. @param {string} message */
export function toast(message, tone = "good", stays = tone === "bad") {
  const note = h(`p.toast.${tone}`, { onclick: () => note.remove() }, message);
  $("#toasts").append(note);
  if (!stays) setTimeout(() => note.remove(), TOAST_MS);
}

addEventListener("keydown", ({ key }) => {
  if (key === "Escape" && !document.querySelector("dialog"))
    document.querySelector(".toast:not(.job)")?.remove();
});

/** Return where this browser keeps what was typed in a dialog and not sent. @param {string} title */
export const draftKey = (title) => `draft ${title}`;

/** The dialog stays open until `act` has succeeded, and cannot be dismissed while that runs.
 * If `act` only queues the action, `keepsDraft` leaves it to forget the text when that succeeds.
 * @param {{title: string, verb: string, explanation?: any, field?: string, required?: boolean, keepsDraft?: boolean, details?: any}} question
 * @param {(text: string) => unknown} act */
export function ask({ title, explanation, details, field, required, keepsDraft, verb }, act) {
  const oninput = () => localStorage.setItem(draftKey(title), input.value);
  const input = /** @type {HTMLTextAreaElement} */ (
    h(
      "textarea",
      { rows: 5, "aria-label": field, placeholder: field, autofocus: true, oninput },
      localStorage.getItem(draftKey(title)),
    )
  );
  const problem = h("p.problem", { role: "alert" });
  const cancel = h("button", { onclick: () => dialog.close() }, "Cancel");
  /** @param {boolean} isBusy */
  const lock = (isBusy) => {
    cancel.toggleAttribute("disabled", isBusy);
    dialog.setAttribute("closedby", isBusy ? "none" : "closerequest");
  };
  const confirm = busyButton("button.primary", verb, async () => {
    lock(true);
    try {
      if (required && !input.value.trim()) throw new Error("Write something first.");
      await act(input.value);
      if (!keepsDraft) localStorage.removeItem(draftKey(title));
      dialog.close();
    } catch (error) {
      problem.textContent = /** @type {Error} */ (error).message;
    }
    lock(false);
  });
  const onkeydown = (/** @type {KeyboardEvent} */ { key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) confirm.dispatchEvent(new MouseEvent("click"));
  };
  const dialog = /** @type {HTMLDialogElement} */ (
    h(
      "dialog",
      { onclose: () => dialog.remove(), onkeydown, "aria-label": title },
      h("h2", title),
      h("div.explanation", { tabindex: 0 }, h("div.prose.muted", explanation), details),
      field && input,
      problem,
      h("div.actions", cancel, confirm),
    )
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** A button that ignores a double click, and any press while it acts. It keeps the focus.
 * @param {string} spec @param {any} label @param {() => Promise<unknown>} act */
export function busyButton(spec, label, act) {
  /** @param {MouseEvent} event */
  async function onclick({ currentTarget, detail }) {
    const button = /** @type {HTMLElement} */ (currentTarget);
    if (detail > 1 || button.ariaDisabled) return;
    button.ariaDisabled = "true";
    await act().catch((error) => toast(error.message, "bad"));
    button.ariaDisabled = null;
  }
  return h(spec, { onclick }, label);
}
