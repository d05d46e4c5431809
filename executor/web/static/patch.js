// Changing the page only where it differs, so that focus, selection, scroll and typed text survive.

/** What each element was built with. Whatever else it has, such as an opened fold, is the user's.
 * @type {WeakMap<Element, Record<string, any>>} */
const given = new WeakMap();
const CHOICES = ["checked", "selected"];

/** @param {Element} element @param {Record<string, any>} attributes */
export function assign(element, attributes) {
  const before = given.get(element) ?? {};
  given.set(element, attributes);
  for (const name of Object.keys({ ...before, ...attributes })) {
    const value = attributes[name];
    if (value === before[name]) continue;
    const isOff = value == null || (value === false && !name.startsWith("aria-"));
    if (name.startsWith("on") || CHOICES.includes(name)) Reflect.set(element, name, value || null);
    else if (isOff) element.removeAttribute(name);
    else element.setAttribute(name, value);
    // A field that was typed in no longer follows its attribute. One that is being typed in must not.
    if (name === "value" && element instanceof HTMLInputElement && !element.matches(":focus"))
      element.value = value ?? "";
  }
}

/** Each wanted node takes over the first old one of its kind and key.
 * @param {Element} parent @param {Node[]} wanted */
export function patch(parent, wanted) {
  const spare = Map.groupBy(parent.childNodes, identity);
  const nodes = wanted.map((node) => update(spare.get(identity(node))?.shift(), node));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const node of nodes) {
    // Moving a node would take the focus from it, so its neighbours move instead.
    if (node === next || (node.parentNode === parent && node.contains(document.activeElement)))
      next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {Node} node */
const identity = (node) =>
  node instanceof Element ? `${node.nodeName} ${node.getAttribute("key")}` : node.nodeName;

/** @param {Node | undefined} old @param {Node} fresh */
function update(old, fresh) {
  if (!old || old === fresh) return fresh;
  if (old instanceof Element && fresh instanceof Element) {
    assign(old, given.get(fresh) ?? {});
    patch(old, [...fresh.childNodes]);
  } else if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
  return old;
}
