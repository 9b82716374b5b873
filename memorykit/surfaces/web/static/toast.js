// The line that says what an action did, and offers to undo it.
const toast = document.getElementById("toast");
const SECONDS = 12;
let timer;

export const undoButton = toast.querySelector("button");

export function say(message, undo) {
  toast.querySelector("span").textContent = message;
  toast.classList.toggle("shown", Boolean(message));
  undoButton.hidden = !undo;
  undoButton.dataset.address = undo ?? "";
  clearTimeout(timer);
  timer = setTimeout(() => toast.matches(":hover, :focus-within") || say(""), SECONDS * 1000);
}

export function sayOffline() {
  say(document.body.dataset.offline);
}
