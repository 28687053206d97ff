// Light and dark. The page follows the system until a person chooses the other one.

import { byId, make, memory } from "./dom.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const system = () => (systemIsDark.matches ? "dark" : "light");

function apply() {
  document.documentElement.dataset.theme = memory.theme || system();
  dispatchEvent(new Event("themechange"));
}

export function followTheme() {
  apply();
  systemIsDark.addEventListener("change", apply);
  byId("theme").addEventListener("click", () => {
    const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    memory.theme = other === system() ? "" : other;
    apply();
  });
}

/**
 * A colour of `theme.css`, as red, green and blue.
 * @param {string} name
 * @param {string} [scheme] "light" or "dark", if not the one that shows.
 */
export function themeColor(name, scheme = "") {
  const probe = document.body.appendChild(make("span"));
  probe.style.colorScheme = scheme;
  probe.style.color = `var(--${name})`;
  const channels = getComputedStyle(probe).color.match(/\d+/g) ?? [];
  probe.remove();
  return channels.slice(0, 3).map(Number);
}
