// The wheel and a finger on the live screen. They scroll a program that takes the wheel, and otherwise
// lead up into the history.

import { byId } from "../dom.js";

/** How far a finger pulls the screen down before the history opens, in pixels. */
const PULL = 40;
/** How far a finger moves for one step of the wheel, in pixels. */
const SWIPE_STEP = 16;

/**
 * @param {object} view
 * @param {() => boolean} view.takesWheel
 * @param {(pixels: number) => void} view.scrollBack
 */
export function listenForGestures(view) {
  const screen = byId("screen");
  const passive = { passive: true, capture: true };
  /** Whether a screen that is larger than the page has itself been scrolled as far as it goes. */
  const isAtEdge = (/** @type {number} */ direction) =>
    direction < 0 ? screen.scrollTop <= 0 : screen.scrollTop + screen.clientHeight >= screen.scrollHeight - 1;

  const onWheel = (/** @type {WheelEvent} */ { deltaY, deltaX, ctrlKey }) => {
    // A gesture stays with the element on which it began, also once the history covers that.
    if (!byId("history").hidden) byId("lines").scrollBy(0, deltaY);
    else if (-deltaY > Math.abs(deltaX) && !ctrlKey && isAtEdge(-1) && !view.takesWheel())
      view.scrollBack(-deltaY);
  };
  screen.addEventListener("wheel", onWheel, passive);

  // Rows are replaced as they are drawn, and a touch that began on one would stop being reported. So the
  // style sheet lets touches through to the pane.
  let lastY = 0;
  const onTouchMove = (/** @type {TouchEvent} */ { touches }) => {
    const { clientX, clientY } = touches[0];
    const moved = clientY - lastY;
    if (touches.length > 1 || !isAtEdge(-moved)) {
      lastY = clientY;
    } else if (view.takesWheel()) {
      const wheel = { deltaY: -Math.sign(moved), deltaMode: WheelEvent.DOM_DELTA_LINE, clientX, clientY };
      for (; Math.abs(clientY - lastY) >= SWIPE_STEP; lastY += Math.sign(moved) * SWIPE_STEP) {
        screen.querySelector("[aria-current] .xterm")?.dispatchEvent(new WheelEvent("wheel", wheel));
      }
    } else if (moved > PULL && byId("history").hidden) {
      view.scrollBack(PULL);
    }
  };
  screen.addEventListener("touchstart", ({ touches }) => (lastY = touches[0].clientY), passive);
  screen.addEventListener("touchmove", onTouchMove, passive);
}
