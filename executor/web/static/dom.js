// Making elements. A string is always appended as text, and never parsed.

import { uncoloured } from "./format.js";
import { assign, patch } from "./patch.js";

const SVG = "http://www.w3.org/2000/svg";
const SENTENCES = ["sentence", "prose", "toast", "problem", "empty"];

/** `spec` is a tag with its classes: "p.muted". Attributes may come before the children.
 * A `key` attribute says which element of an earlier drawing this one continues.
 * @type {(spec: string, ...rest: any[]) => HTMLElement} */
export const h = (spec, ...rest) => build((tag) => document.createElement(tag), spec, rest);
/** @type {(spec: string, ...rest: any[]) => SVGElement} */
export const svg = (spec, ...rest) =>
  build((tag) => document.createElementNS(SVG, tag), spec, rest);

/** @template {Element} T @param {(tag: string) => T} create @param {string} spec @param {any[]} children */
function build(create, spec, children) {
  const [tag, ...classes] = spec.split(".");
  const element = create(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  assign(element, { class: classes.join(" ").trim() || null, ...attributes });
  const isProse = classes.some((it) => SENTENCES.includes(it));
  for (const node of nodes(isProse ? children.map(withCode) : children)) element.append(node);
  return element;
}

/** In sentences, what stands between backticks is code. @param {any} child */
const withCode = (child) =>
  typeof child === "string"
    ? uncoloured(child)
        .split(/(?<!`)`([^`\n]+)`(?!`)/)
        .map((part, index) => (index % 2 ? h("code", part) : part))
    : child;

/** Give an element these children, keeping all that has not changed.
 * @template {Element} T @param {T} element @param {any[]} children */
export function fill(element, ...children) {
  patch(element, nodes(children));
  return element;
}

/** @param {any[]} children @returns {Node[]} */
const nodes = (children) =>
  children
    .flat(Infinity)
    .filter((it) => it || it === 0)
    .map((it) => (it instanceof Node ? it : new Text(it)));

/** An element of index.html. @param {string} selector */
export const $ = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/** Draw the view again at once, after a change that needs nothing from the server. */
export const redraw = () => dispatchEvent(new Event("redraw"));
