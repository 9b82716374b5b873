// Draw the parts marked data-live anew: after a search, an action, or an edit on disk.
import { sayOffline } from "./toast.js";

const PULSE_MILLISECONDS = 1000;
const served = new WeakMap();
let latest = 0;
let drawing = 0;

export async function fetchPage(address) {
  const response = await fetch(address);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

export function isChanged(field) {
  if (field.options) {
    return field.selectedIndex !== Math.max([...field.options].findIndex((one) => one.defaultSelected), 0);
  }
  return field.value !== field.defaultValue;
}

// What someone is writing is never drawn over.
function isInUse(part) {
  const fields = part.querySelectorAll("[data-action] :is(input, textarea, select)");
  return [...fields].some(isChanged) || Boolean(part.querySelector(".drawer[id]:not([hidden])"));
}

function replace(part, fresh) {
  const html = fresh.outerHTML;
  if (part.dataset.live === "inside") {
    if (part.textContent !== fresh.textContent) part.textContent = fresh.textContent;
  } else if (served.get(part) !== html) {
    const focused = part.contains(document.activeElement) ? document.activeElement : null;
    const place = [...part.querySelectorAll("[data-card]")].indexOf(focused?.closest("[data-card]"));
    served.set(fresh, html);
    part.replaceWith(fresh);
    const cards = fresh.querySelectorAll("[data-card]");
    const successor = cards[Math.min(place, cards.length - 1)] ?? document.getElementById(focused?.id);
    if (focused) (successor ?? document.getElementById("main")).focus({ preventScroll: true });
  }
}

// `leaving` is for going elsewhere on purpose, which closes what was open.
export async function redraw({ leaving = false } = {}) {
  const turn = ++latest;
  drawing++;
  try {
    const page = await fetchPage(location.href);
    if (turn !== latest) return;
    const parts = [...document.querySelectorAll("[data-live]")];
    const fresh = parts.map((part) => page.getElementById(part.id));
    const held = parts.filter((part) => !leaving && isInUse(part));
    if (fresh.includes(null)) return held.length ? undefined : location.reload();
    parts.forEach((part, n) => held.includes(part) || replace(part, fresh[n]));
    document.body.dataset.stamp = page.body.dataset.stamp;
    loadLateParts();
  } catch {
    sayOffline();
  } finally {
    drawing--;
  }
}

async function loadLateParts() {
  for (const part of document.querySelectorAll("[data-load]")) {
    const page = await fetchPage(part.dataset.load).catch(sayOffline);
    if (page) part.replaceChildren(...(page.querySelector("main") ?? page.body).childNodes);
  }
}

async function pulse() {
  try {
    if (!document.hidden) {
      const { stamp } = await (await fetch(`/pulse${location.search}`)).json();
      const known = document.body.dataset.stamp;
      if (known && stamp !== known && !drawing) await redraw();
    }
    setTimeout(pulse, PULSE_MILLISECONDS);
  } catch {
    sayOffline();
    setTimeout(pulse, 10 * PULSE_MILLISECONDS);
  }
}

export function follow() {
  for (const part of document.querySelectorAll("[data-live]")) served.set(part, part.outerHTML);
  loadLateParts();
  setTimeout(pulse, PULSE_MILLISECONDS);
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-swap]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.getAttribute("href"));
  await redraw({ leaving: true });
  // On a phone the entry takes the list's place.
  const entry = document.querySelector(".reading.chosen");
  if (entry && !document.querySelector(".results").offsetParent) entry.focus();
});

// The search form is not redrawn, so going back to another query loads the page.
addEventListener("popstate", () => location.hash || location.reload());
