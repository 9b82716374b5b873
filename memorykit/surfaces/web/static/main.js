// The server draws every page. These modules only fetch, swap and post.
import "./forms.js";
import "./keyboard.js";
import { follow, setAddress } from "./live.js";

const YEAR = 365 * 24 * 3600;

function prefer(name, value) {
  document.cookie = `memorykit-${name}=${value}; path=/; max-age=${YEAR}; samesite=strict`;
}

document.querySelector("[data-language]").addEventListener("click", ({ currentTarget }) => {
  prefer("lang", currentTarget.dataset.language);
  setAddress({ lang: "" });
  location.reload();
});

document.querySelector("[data-switch-theme]").addEventListener("click", () => {
  const root = document.documentElement.dataset;
  const isDark = root.theme ? root.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.theme = isDark ? "light" : "dark";
  prefer("theme", root.theme);
});

document.querySelector(".sections [aria-current]")?.scrollIntoView({ block: "nearest", inline: "center" });
follow();
