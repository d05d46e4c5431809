// A key presses the control that carries it, so it works exactly when that control does.

import { h } from "../dom.js";

/** @param {string} key @param {Element} control */
export function withKey(key, control) {
  control.setAttribute("aria-keyshortcuts", key);
  control.setAttribute("title", `Key: ${key}`);
  return control;
}

const LEGEND = {
  j: "next",
  k: "previous",
  x: "tick, and next",
  a: "accept the ticked",
  r: "send back",
  u: "undo",
};

export const legend = () =>
  h(
    "p.facts.keys",
    Object.entries(LEGEND).map(([key, meaning]) => h("span", h("kbd", key), ` ${meaning}`)),
  );

addEventListener("keydown", (event) => {
  const isTaken = document.querySelector(
    "dialog[open], textarea:focus, input:not([type=checkbox]):focus",
  );
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(
    `.reviewing [aria-keyshortcuts="${CSS.escape(event.key)}"]`,
  );
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  control.click();
});
