// Notices the player's first touch, before the page acts on it, in this tab or in any other.

const IDLE_KEYS = ["Tab", "Shift", "Control", "Alt", "Meta", "m", "M"];

/** Muting, and reaching or pressing the agent's own button, leave this tab's agent alone. */
function leavesAgentAlone({ key, target }) {
  const onItsButton = target.closest?.("#agent, #mute");
  return key ? IDLE_KEYS.includes(key) || (onItsButton && [" ", "Enter"].includes(key)) : onItsButton;
}

export function onTouch(listener) {
  const otherTabs = new BroadcastChannel("yukon.touches");
  otherTabs.onmessage = listener;
  const touched = (event) => {
    if (!leavesAgentAlone(event)) listener();
    if (!IDLE_KEYS.includes(event.key)) otherTabs.postMessage(null);
  };
  for (const type of ["pointerdown", "keydown", "click"]) addEventListener(type, touched, { capture: true });
}
