// Messages: a bar under the table, and a line that only screen readers get.

const byId = (id) => document.getElementById(id);

export function say(text) {
  byId("spoken").textContent = text;
}

/** Without text, hides the bar. `buttons` has an action for each label. */
export function notify(text, buttons = {}) {
  byId("notice").hidden = !text;
  byId("notice-text").textContent = text ?? "";
  const made = Object.entries(buttons).map(([textContent, onclick]) =>
    Object.assign(document.createElement("button"), { textContent, onclick }),
  );
  byId("notice-buttons").replaceChildren(...made);
  if (text) say(text);
}
