// Finding and making elements. Text is always set as text, so no name or pasted line can become markup.

export const DOUBLE_TAP = 400; // milliseconds from one tap to the next
const FINGER = 24; // pixels between the two taps of a double tap, at most

export const byId = (id) => document.getElementById(id);
export const focusTable = () => document.querySelector('[data-pile][tabindex="0"]')?.focus({ preventScroll: true });
export const isDialogOpen = () => Boolean(document.querySelector("dialog[open]"));

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** `actions` has a function for the id of each button. */
export function onClicks(actions) {
  for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", () => action());
}

/**
 * Guards every change of screen: the second tap of a double tap is dropped if the control under the first is no longer
 * there, whatever has replaced it. A control that stays through its change of screen is marked `data-once`.
 */
export function guardSecondTaps() {
  const controlOf = (element) => element?.closest("#table") ?? element?.closest("button, input, dialog");
  let [last, first] = [null, null]; // the last tap that counted, and that tap again while a second one follows it
  function guard(event) {
    const { type, x, y, timeStamp } = event;
    if (type === "click" && !event.detail) return; // it comes from the keyboard
    if (type === "pointerdown") {
      first = last && timeStamp - last.timeStamp < DOUBLE_TAP && Math.hypot(x - last.x, y - last.y) < FINGER ? last : null;
    }
    if (first?.control && ("once" in first.control.dataset || first.control !== controlOf(document.elementFromPoint(first.x, first.y)))) {
      event.stopImmediatePropagation();
      event.preventDefault();
    } else if (type === "pointerdown") {
      last = { x, y, timeStamp, control: controlOf(event.target) };
    } else if (type === "click" && last) {
      last.timeStamp = timeStamp;
    }
  }
  for (const type of ["pointerdown", "mousedown", "click"]) addEventListener(type, guard, true);
}

/** Makes a keypad of cards call `choose`, and returns a function that sets which cards it offers. */
export function connectPad(id, choose) {
  const keys = byId(id).querySelectorAll("button");
  for (const key of keys) key.onclick = () => choose(key.value);
  return (isOffered) => keys.forEach((key) => (key.disabled = !isOffered(key.value)));
}

export function openDialog(id) {
  byId(id).showModal();
  byId(id).scrollTop = 0;
}
