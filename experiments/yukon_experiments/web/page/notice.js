// Messages: a bar under the table, and a line that only screen readers get.

import { byId, focusTable, make } from "./dom.js";

// The bar's parts. No passing message or wait takes away what stands there about the game, or its buttons.
const parts = { standing: null, storage: null, passing: null, offer: null, work: null, wait: null };

let isDismissed = false; // the notice about the storage

export const say = (text) => void (byId("spoken").textContent = text);

function drawButtons(actions) {
  const bar = byId("notice-buttons");
  const labels = Object.keys(actions);
  // Buttons that stay are not made anew, which would take the focus from them.
  for (const button of [...bar.children]) if (!labels.includes(button.textContent)) button.remove();
  labels.forEach((textContent, place) => {
    const there = [...bar.children].find((button) => button.textContent === textContent);
    const button = there ?? make("button", { textContent });
    if (bar.children[place] !== button) bar.insertBefore(button, bar.children[place] ?? null);
    button.onclick = () => actions[textContent]();
  });
}

function set(part, text, buttons) {
  const isNews = part === "work" ? !parts.work : part === "passing" || text !== parts[part]?.text; // not each percent
  if (text && isNews) say(text);
  parts[part] = text ? { text, buttons } : null;
  const shown = Object.values(parts).filter(Boolean);
  const focused = byId("notice").querySelector(":focus-visible");
  byId("notice").hidden = !shown.length;
  byId("notice-text").textContent = shown.map((one) => one.text).join("\n");
  drawButtons(Object.assign({}, ...shown.map((one) => one.buttons)));
  if (focused && !focused.isConnected) focusTable();
}

// Without text, each clears its part. `buttons` has an action for each label.
export const stand = (text, buttons) => set("standing", text, buttons);
export const notify = (text, buttons) => set("passing", text, buttons);
export const showWork = (text, buttons) => set("work", text, buttons);
export const showWait = (text) => set("wait", text);

/** Once it is dismissed, it comes again only after the storage has worked in between. */
export function showStorage(text, buttons) {
  isDismissed &&= Boolean(text);
  set("storage", !isDismissed && text, { ...buttons, Dismiss: () => (isDismissed = true) && set("storage", null) });
}

/** Shows what has become ready after the player turned to something else. It stays until it is answered. */
export function offer(text, buttons) {
  const closing = ([label, action]) => [label, () => set("offer", null) ?? action?.()];
  set("offer", text, Object.fromEntries([...Object.entries(buttons), ["Not now"]].map(closing)));
}
