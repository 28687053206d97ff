// Loads xterm.js, and sets it up to work under the page's content security policy.

import { MIN_CONTRAST } from "../colors.js";
import { byId, make } from "../dom.js";
import { isWebLink } from "../styled.js";
import { themeColor } from "../theme.js";

/** @import { ITheme, Terminal } from "@xterm/xterm" */

/** @typedef {() => Terminal} TerminalMaker */

const COLORS = ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"];

/** @returns {Promise<TerminalMaker | undefined>} Undefined where pterm was built without xterm.js. */
export async function loadXterm() {
  const styled = new Promise((onload, onerror) => {
    document.head.prepend(
      make("link", { rel: "stylesheet", href: "page/vendor/xterm.css", onload, onerror }),
    );
  });
  const load = (/** @type {string} */ name) => import(`../vendor/${name}.js`);
  /** @type {[typeof import("@xterm/xterm"), typeof import("@xterm/addon-unicode-graphemes"), typeof import("@xterm/addon-web-links"), unknown] | undefined} */
  const loaded = await Promise.all([load("xterm"), load("graphemes"), load("web-links"), styled]).catch(
    () => undefined,
  );
  if (!loaded) return undefined;
  const [{ Terminal }, { UnicodeGraphemesAddon }, { WebLinksAddon }] = loaded;
  divertInlineStyles();
  return () => {
    const terminal = new Terminal({
      allowProposedApi: true,
      altClickMovesCursor: false,
      fontFamily: getComputedStyle(document.body).getPropertyValue("--mono"),
      lineHeight: 1.1,
      linkHandler: { activate: openLink, hover: showLink, leave: (event) => showLink(event, "") },
      macOptionClickForcesSelection: true,
      minimumContrastRatio: MIN_CONTRAST,
      // The daemon has the history.
      scrollback: 0,
      theme: terminalTheme(),
    });
    terminal.loadAddon(new UnicodeGraphemesAddon());
    terminal.loadAddon(new WebLinksAddon(openLink));
    return terminal;
  };
}

/** @returns {ITheme} */
export function terminalTheme() {
  const color = (/** @type {string} */ name) => `rgb(${themeColor(name).join(",")})`;
  const indexed = COLORS.flatMap((name, index) => [
    [name.toLowerCase(), color(`color-${index}`)],
    [`bright${name}`, color(`color-${index + 8}`)],
  ]);
  return {
    ...Object.fromEntries(indexed),
    foreground: color("foreground"),
    background: color("background"),
    cursor: color("accent"),
    cursorAccent: color("background"),
    selectionBackground: color("selection"),
  };
}

/** @type {(event: MouseEvent, address: string) => void} */
function openLink(_, address) {
  if (isWebLink(address)) window.open(address, "_blank", "noopener,noreferrer");
}

/**
 * A link's text may say anything, so its address shows on hover.
 * @type {(event: MouseEvent, address: string) => void}
 */
function showLink(_, address) {
  byId("screen").title = address;
}

/**
 * xterm.js writes `<style>` elements and `style` attributes, which the policy forbids. This sends both
 * through the CSS object model instead. Its own `documentOverride` option reaches only some of them.
 */
function divertInlineStyles() {
  const create = document.createElement.bind(document);
  const createElement = (/** @type {string} */ tag) => (tag === "style" ? styleStandIn() : create(tag));
  Object.assign(document, { createElement });
  HTMLSpanElement.prototype.setAttribute = function (name, value) {
    if (name === "style") this.style.cssText = value;
    else Element.prototype.setAttribute.call(this, name, value);
  };
}

function styleStandIn() {
  const sheet = new CSSStyleSheet();
  document.adoptedStyleSheets.push(sheet);
  const element = make("template", {
    remove() {
      document.adoptedStyleSheets = document.adoptedStyleSheets.filter((other) => other !== sheet);
      Element.prototype.remove.call(element);
    },
  });
  return Object.defineProperty(element, "textContent", { set: (rules) => sheet.replaceSync(rules) });
}
