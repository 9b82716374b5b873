// j and k move between cards; the other letters press the buttons of the focused card, or of the memory on show.
import { pane } from "./live.js";
import { undoButton } from "./toast.js";

function move(from, step) {
  const cards = [...document.querySelectorAll("[data-card]")];
  cards[from ? cards.indexOf(from) + step : 0]?.focus();
}

function inField(event) {
  const { key, target } = event;
  const submits = target.matches("select[name]") || event.ctrlKey || event.metaKey;
  if (key === "Escape") target.closest(".drawer[id]")?.querySelector("[type=reset]").click();
  else if (key === "Enter" && submits && target.form?.dataset.action) {
    event.preventDefault();
    target.form.requestSubmit(target.form.querySelector("button.primary"));
  }
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing) return;
  if (target.matches("input, textarea, select")) return inField(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const card = target.closest("[data-card]");
  const control = [...((card ?? pane())?.querySelectorAll("[data-key]") ?? [])].find((element) => element.dataset.key === key);
  if (key === "j" || key === "k") move(card, key === "j" ? 1 : -1);
  else if (event.repeat) return;
  else if (key === "u" && !undoButton.hidden) undoButton.click();
  else if (key === "/") document.querySelector("input.large")?.focus();
  else if (control?.matches("select")) control.focus();
  else if (control) control.click();
  else return;
  event.preventDefault();
});
