// Draw the parts marked data-live anew: after a search, an action, or an edit on disk.
import { formsIn, hasDraft, isInUse, morph } from "./morph.js";
import { sayOffline } from "./toast.js";

const PULSE_MILLISECONDS = 1000;
let latest = 0;
let drawing = 0;

export const pane = () => document.getElementById("entry");

async function fetchPage(address) {
  const response = await fetch(address);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Change parameters of the page's address. An empty value removes one.
export function setAddress(parameters) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(parameters)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  history.replaceState(null, "", address);
}

// Name the memory on show, and the version of its file, so that the server can follow it.
export function pinPane() {
  const { ref, seen } = pane()?.dataset ?? {};
  if (ref) setAddress({ ref, seen, beside: "" });
}

function showOpenDrawers() {
  for (const opener of document.querySelectorAll("[data-opens]")) {
    opener.setAttribute("aria-expanded", !document.getElementById(opener.dataset.opens).hidden);
  }
}

export async function redraw() {
  const turn = ++latest;
  drawing++;
  try {
    const address = location.href;
    const page = await fetchPage(address);
    if (turn !== latest || address !== location.href) return;
    const parts = [...document.querySelectorAll("[data-live]")];
    const fresh = parts.map((part) => page.getElementById(part.id));
    if (fresh.includes(null)) return formsIn(document).some(hasDraft) ? undefined : location.reload();
    parts.forEach((part, position) => morph(part, fresh[position]));
    document.body.dataset.stamp = page.body.dataset.stamp;
    if (pane()?.matches(".chosen")) pinPane();
    showOpenDrawers();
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
      const query = new URLSearchParams(location.search);
      query.set("page", location.pathname);
      const { stamp } = await (await fetch(`/pulse?${query}`)).json();
      const known = document.body.dataset.stamp;
      const isBusy = drawing || document.querySelector("form[aria-busy]");
      if (known && stamp !== known && !isBusy) await redraw();
    }
    setTimeout(pulse, PULSE_MILLISECONDS);
  } catch {
    sayOffline();
    setTimeout(pulse, 10 * PULSE_MILLISECONDS);
  }
}

export function follow() {
  // A dashboard that is restarted elsewhere must not take this tab for its own project's.
  if (document.body.dataset.project) setAddress({ project: document.body.dataset.project });
  if (pane()?.matches(".chosen")) pinPane();
  loadLateParts();
  setTimeout(pulse, PULSE_MILLISECONDS);
}

// Whether another memory may take the pane. It asks before a draft is dropped.
function clearPane() {
  const forms = pane() ? formsIn(pane()).filter(isInUse) : [];
  if (forms.some(hasDraft) && !confirm(document.body.dataset.discardMessage)) return false;
  for (const form of forms) form.reset();
  return true;
}

document.addEventListener("click", async (event) => {
  const link = event.target.closest("a[data-swap]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (!clearPane()) return;
  history.pushState(null, "", link.getAttribute("href"));
  const next = link.closest("[data-card]")?.nextElementSibling?.id;
  await redraw();
  document.getElementById(next)?.focus();
  // On a phone the entry takes the list's place.
  if (pane()?.matches(".chosen") && !document.querySelector(".results").offsetParent) pane().focus();
});

// The first of a list is only on show until someone starts to work with it.
document.addEventListener("focusin", ({ target }) => target.closest("#entry article") && pinPane());

addEventListener("beforeunload", (event) => formsIn(document).some(hasDraft) && event.preventDefault());

// The search form is not redrawn, so going back to another query loads the page.
addEventListener("popstate", () => location.hash || location.reload());
