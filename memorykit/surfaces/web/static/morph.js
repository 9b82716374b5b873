// Make a part of the page match a fresh copy, around whatever the user is in the middle of.
const FIELDS = "input:not([type=hidden]), textarea, select";

export const fieldsIn = (form) => [...form.querySelectorAll(FIELDS)];
export const formsIn = (node) => [...node.querySelectorAll("form[data-action]")];

export function isChanged(field) {
  if (field.options) {
    return field.selectedIndex !== Math.max([...field.options].findIndex((option) => option.defaultSelected), 0);
  }
  return field.value !== field.defaultValue;
}

// An open drawer, or a form with a changed field.
export const isInUse = (form) => !form.hidden && (form.matches(".drawer[id]") || fieldsIn(form).some(isChanged));

// Typed text, which is never dropped without asking.
export const hasDraft = (form) => !form.hidden && fieldsIn(form).some((field) => !field.options && isChanged(field));

function holds(node, test) {
  if (!(node instanceof Element)) return false;
  return (node.matches("form[data-action]") ? [node] : formsIn(node)).some(test);
}

const isActive = (node) => node.contains(document.activeElement) || holds(node, isInUse);

// A node is known by its id, else by its kind and its place among siblings of that kind.
function childrenByKey(parent) {
  const counts = {};
  const withKey = (node) => {
    const kind = node.id || `${node.nodeName} ${node.classList?.[0]} ${node.dataset?.action}`;
    counts[kind] = (counts[kind] ?? 0) + 1;
    return [`${kind} ${counts[kind]}`, node];
  };
  return new Map([...parent.childNodes].map(withKey));
}

// The form follows its entry to a new ref. It keeps the version that the draft was made from.
function retarget(form, fresh) {
  for (const { name, value } of fresh.querySelectorAll("[type=hidden]")) {
    if (name === "version") form.dataset.latestVersion = value;
    else if (form.elements[name]) form.elements[name].value = value;
  }
}

function morphNode(node, fresh) {
  if (node.matches?.("form[data-action]") && isInUse(node)) retarget(node, fresh);
  else if (isActive(node)) morph(node, fresh);
  else if (!node.isEqualNode(fresh)) {
    node.replaceWith(fresh);
    return fresh;
  }
  return node;
}

export function morph(element, fresh) {
  for (const name of element.getAttributeNames()) if (!fresh.hasAttribute(name)) element.removeAttribute(name);
  for (const { name, value } of fresh.attributes) element.setAttribute(name, value);
  const [current, wanted] = [element, fresh].map(childrenByKey);
  for (const [key, node] of current) {
    if (wanted.has(key)) continue;
    if (holds(node, hasDraft)) node.dataset.gone = document.body.dataset.goneMessage;
    else node.remove();
  }
  let previous = null;
  for (const [key, freshNode] of wanted) {
    const node = current.has(key) ? morphNode(current.get(key), freshNode) : freshNode;
    const place = previous ? previous.nextSibling : element.firstChild;
    // Moving a node would take the focus from it, so the others move around it.
    const staysPut = node === place || (node.parentNode === element && isActive(node));
    if (!staysPut) element.insertBefore(node, place);
    previous = node;
  }
}
