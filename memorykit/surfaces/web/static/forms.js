// Forms that search, forms that act, and the drawers that hold them.
import { fetchPage, isChanged, redraw } from "./live.js";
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
  return whileBusy(form, () => redraw({ leaving: true }));
}

async function post(address, fields) {
  const headers = { "Content-Type": "application/json" };
  return (await fetch(address, { method: "POST", headers, body: JSON.stringify(fields) })).json();
}

function fieldsOf(form, submitter) {
  const fields = Object.fromEntries(new FormData(form, submitter));
  for (const field of form.querySelectorAll("input:not([type=hidden]), textarea, select")) {
    const isUntouched = "onlyChanged" in form.dataset && !isChanged(field);
    if (isUntouched || field.closest("[hidden]")) delete fields[field.name];
  }
  return fields;
}

function showError(form, message) {
  form.querySelector(".error")?.remove();
  const line = Object.assign(document.createElement("p"), { className: "error", textContent: message });
  line.setAttribute("role", "alert");
  form.append(line);
}

// Show what the entry says now beside the draft, so that saving again is an informed choice.
async function showConflict(form, error) {
  const address = new URL(location);
  address.searchParams.set("ref", form.elements.ref.value);
  address.searchParams.delete("beside");
  const page = await fetchPage(address);
  const version = page.querySelector("#edit [name=version]")?.value;
  if (!version || version === form.elements.version.value) return showError(form, error);
  form.elements.version.value = version;
  document.getElementById("wording").replaceWith(page.getElementById("wording"));
  showError(form, form.dataset.conflict);
}

async function act(form, submitter) {
  const done = await post(form.dataset.action, fieldsOf(form, submitter));
  if (done.error?.code === "conflict" && form.dataset.conflict) return showConflict(form, done.error.message);
  if (done.error) return showError(form, done.error.message);
  if (done.location) {
    sessionStorage.setItem("done", JSON.stringify(done));
    return location.assign(done.location);
  }
  const before = location.href;
  if (done.ref) {
    const address = new URL(location);
    address.searchParams.set("ref", done.ref);
    address.searchParams.delete("beside");
    history.replaceState(null, "", address);
  }
  form.reset();
  await redraw();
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
  opener.setAttribute("aria-expanded", isOpen);
  showWhatApplies(drawer);
  (isOpen ? drawer.querySelector("textarea, select") : opener).focus();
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
  if (drawer) setOpen(drawer, drawer.hidden);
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
