// The line that says what an action did. One that offers an undo stays until the next.
const toast = document.getElementById("toast");
const SECONDS = 12;
let timer;

export const undoButton = toast.querySelector("[data-undo]");

export function say(message, undo) {
  toast.querySelector("span").textContent = message;
  toast.classList.toggle("shown", Boolean(message));
  toast.querySelector("[data-close]").hidden = !message;
  undoButton.hidden = !undo;
  undoButton.dataset.address = undo ?? "";
  clearTimeout(timer);
  if (!undo) timer = setTimeout(() => toast.matches(":hover, :focus-within") || say(""), SECONDS * 1000);
}

export function sayOffline() {
  say(document.body.dataset.offlineMessage);
}

toast.querySelector("[data-close]").addEventListener("click", () => say(""));
