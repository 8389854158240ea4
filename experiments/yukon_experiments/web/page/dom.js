// Finding and making elements. Text is always set as text, so no name or pasted line can become markup.

export const SAME_SPOT = 10; // pixels
export const DOUBLE_TAP = 400; // milliseconds from one tap to the next

export const byId = (id) => document.getElementById(id);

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

/** After a tap in this element something else may lie under the finger, so the second of a double tap is dropped. */
export function ignoreSecondTaps(element) {
  let first = null;
  const onClick = (event) => {
    const { detail, target, timeStamp, x, y } = event;
    if (!detail) return;
    if (first && timeStamp - first.timeStamp < DOUBLE_TAP && Math.hypot(x - first.x, y - first.y) < SAME_SPOT) return event.stopPropagation();
    first = element.contains(target) ? { timeStamp, x, y } : null;
  };
  addEventListener("click", onClick, true);
}

export function openDialog(id) {
  byId(id).showModal();
  byId(id).scrollTop = 0;
}
