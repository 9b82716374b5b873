// Forms that search, forms that act, and the drawers that hold them.
import { pane, pinPane, redraw, setAddress } from "./live.js";
import { fieldsIn, formsIn, isChanged, isInUse } from "./morph.js";
import { say, sayOffline, undoButton } from "./toast.js";

const TYPING_MILLISECONDS = 120;
let typing;

async function whileBusy(element, work) {
  element.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch {
    sayOffline();
  } finally {
    element.removeAttribute("aria-busy");
  }
}

function search(form) {
  const filled = [...new FormData(form)].filter(([, value]) => value);
  history.replaceState(null, "", `${location.pathname}?${new URLSearchParams(filled)}`);
  if (pane() && formsIn(pane()).some(isInUse)) pinPane();
  return whileBusy(form, redraw);
}

async function post(address, fields) {
  const headers = { "Content-Type": "application/json" };
  return (await fetch(address, { method: "POST", headers, body: JSON.stringify(fields) })).json();
}

function fieldsOf(form, submitter) {
  const fields = Object.fromEntries(new FormData(form, submitter));
  for (const field of fieldsIn(form)) {
    const isUntouched = "onlyChanged" in form.dataset && !isChanged(field);
    if (isUntouched || field.closest("[hidden]")) delete fields[field.name];
  }
  return fields;
}

function showError(form, message) {
  if (!form.isConnected) return say(message);
  form.querySelector(".error")?.remove();
  const line = Object.assign(document.createElement("p"), { className: "error", textContent: message });
  line.setAttribute("role", "alert");
  form.append(line);
}

// Show what the memory says now above the draft, so that saving again is an informed choice.
async function showConflict(form, message) {
  await redraw();
  const { version } = form.elements;
  const latest = form.dataset.latestVersion;
  if (!latest || latest === version.value) return showError(form, message);
  version.value = latest;
  showError(form, document.body.dataset.conflictMessage);
}

// The card that takes the focus once this one is decided.
function neighbourOf(card) {
  const cards = [...document.querySelectorAll("[data-card]")];
  const place = cards.indexOf(card);
  return (cards[place + 1] ?? cards[place - 1])?.id;
}

async function act(form, submitter) {
  const card = form.closest("[data-card]");
  const neighbour = card && neighbourOf(card);
  const before = location.href;
  const done = await post(form.dataset.action, fieldsOf(form, submitter));
  const isStale = ["conflict", "not_found"].includes(done.error?.code) && form.elements.version;
  if (done.error) return (isStale ? showConflict : showError)(form, done.error.message);
  for (const used of card ? formsIn(card).filter(isInUse) : []) used.reset();
  form.reset();
  if (done.location) {
    sessionStorage.setItem("done", JSON.stringify(done));
    delete document.body.dataset.stamp; // or a redraw of this page could cancel the move
    return location.assign(done.location);
  }
  // Another memory takes the pane only if nothing is being written there.
  if (done.ref && pane() && !formsIn(pane()).some(isInUse)) setAddress({ ref: done.ref, seen: "", beside: "" });
  await redraw();
  if (card) (document.getElementById(card.id) ?? document.getElementById(neighbour))?.focus();
  say(done.message, done.undo);
  undoButton.dataset.page = before;
}

function showWhatApplies(form) {
  for (const label of form.querySelectorAll("[data-when]")) {
    label.hidden = !label.dataset.when.split(" ").includes(form.elements.status.value);
  }
}

function setOpen(drawer, isOpen) {
  const opener = document.querySelector(`[data-opens="${drawer.id}"]`);
  drawer.hidden = !isOpen;
  opener?.setAttribute("aria-expanded", isOpen);
  showWhatApplies(drawer);
  (isOpen ? drawer.querySelector("textarea, select") : opener)?.focus();
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  event.preventDefault();
  if ("search" in form.dataset) search(form);
  else if (!form.hasAttribute("aria-busy")) whileBusy(form, () => act(form, event.submitter));
});

for (const name of ["input", "compositionend"]) {
  document.addEventListener(name, ({ target, isComposing }) => {
    if (target.form?.dataset.search !== "" || isComposing) return;
    clearTimeout(typing);
    typing = setTimeout(search, TYPING_MILLISECONDS, target.form);
  });
}

document.addEventListener("change", ({ target: { form } }) => {
  if (form && "onChange" in form.dataset) form.requestSubmit();
  else if (form) showWhatApplies(form);
});

document.addEventListener("reset", ({ target: form }) => {
  form.querySelector(".error")?.remove();
  if (form.matches(".drawer[id]")) setOpen(form, false);
});

document.addEventListener("click", ({ target }) => {
  const drawer = document.getElementById(target.closest("[data-opens]")?.dataset.opens);
  if (drawer) setOpen(drawer, true);
  if (target.matches("[type=reset]")) setTimeout(redraw);
});

undoButton.addEventListener("click", () =>
  whileBusy(undoButton, async () => {
    const done = await post(undoButton.dataset.address, {});
    if (!done.error && undoButton.dataset.page) history.replaceState(null, "", undoButton.dataset.page);
    await redraw();
    say((done.error ?? done).message);
  }),
);

const carried = JSON.parse(sessionStorage.getItem("done"));
sessionStorage.removeItem("done");
if (carried) say(carried.message, carried.undo);
