// Building the page. Text only ever becomes text nodes: the content security policy forbids the rest.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (element);
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * Leaves equal text alone, which keeps a selection in it.
 * @param {Element | null} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element && element.textContent !== text) element.textContent = text;
}

/**
 * Makes these the children of `parent`, moving as few as it can.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let place = parent.firstElementChild;
  for (const child of children) {
    if (child === place) place = child.nextElementSibling;
    else parent.insertBefore(child, place);
  }
}

/**
 * An element that moves loses the focus, which this gives back.
 * @param {() => void} rearrange
 */
export function keepingFocus(rearrange) {
  const focused = document.activeElement;
  rearrange();
  if (focused instanceof HTMLElement && focused !== document.activeElement)
    focused.focus({ preventScroll: true });
}

/**
 * Drops a double click's second half where the first half has put another link or button under the
 * pointer, as opening a card does with the list of sessions.
 */
export function guardDoubleClicks() {
  /** @type {Element | null} */
  let first = null;
  const guard = (/** @type {MouseEvent} */ event) => {
    const control = /** @type {Element} */ (event.target).closest("a, button, .pane");
    if (event.detail <= 1) first = control;
    if (event.detail <= 1 || control === first) return;
    event.preventDefault();
    event.stopPropagation();
  };
  for (const type of /** @type {const} */ (["mousedown", "click"])) addEventListener(type, guard, true);
}

/**
 * The server's messages begin in lower case, as on a command line.
 * @param {string} message
 */
export const sentence = (message) => message.replace(/^(?!pterm)[a-z]/, (first) => first.toUpperCase());

/** @param {unknown} error */
export const messageOf = (error) => sentence(error instanceof Error ? error.message : String(error));

/** @param {string} text */
export function toast(text) {
  const toasts = byId("toasts");
  if (toasts.lastChild?.textContent === text) return;
  if (toasts.children.length >= 3) toasts.firstChild?.remove();
  const note = toasts.appendChild(make("p", {}, text));
  setTimeout(() => note.remove(), 5000);
}

/** @param {unknown} error */
export const complain = (error) => toast(messageOf(error));

/** What this browser remembers. Where storage is switched off, it lasts as long as the page. */
export const memory = (() => {
  try {
    return localStorage;
  } catch {
    return /** @type {Record<string, string>} */ ({});
  }
})();
