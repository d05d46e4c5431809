// Asking a person, and telling them.

import { h } from "./dom.js";

const TOAST_MS = 8000;

// Bad news stays until it is clicked away.
export function toast(message, tone = "good") {
  const note = h(`p.toast.${tone}`, { onclick: () => note.remove() }, message);
  document.querySelector("#toasts").append(note);
  if (tone !== "bad") setTimeout(() => note.remove(), TOAST_MS);
}

// The dialog stays open, with what was typed, until `act` has succeeded.
export function ask({ title, explanation, field, verb }, act) {
  const input = field && h("textarea", { rows: 5, "aria-label": field, placeholder: field });
  const problem = h("p.problem", { role: "alert" });
  const confirm = busyButton("button.primary", verb, async () => {
    try {
      await act(input?.value ?? "");
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    }
  });
  const cancel = h("button", { onclick: () => dialog.close() }, "Cancel");
  const dialog = h("dialog", { onclose: () => dialog.remove() },
    h("h2", title), h("p.muted", explanation), input, problem, h("div.actions", cancel, confirm));
  document.body.append(dialog);
  dialog.showModal();
}

export function busyButton(spec, label, act) {
  const button = h(spec, label);
  button.onclick = async () => {
    button.disabled = true;
    await act().catch((error) => toast(error.message, "bad"));
    button.disabled = false;
  };
  return button;
}
