// A mode borrows the table from the game: to review, to watch, to enter a position or to correct a card.

import { byId } from "./dom.js";

export class Stage {
  // A mode has a `title` and the id of its `panel`. It may have `tap(card, pile)`, `leave()` and an action for some `keys`.
  mode = null;

  /** `onChange` is called when a mode has taken the table, and when the game has it back. */
  constructor(table, onChange) {
    Object.assign(this, { table, onChange });
    table.element.addEventListener("click", ({ target, clientX, clientY }) => {
      const { card, pile = table.pileAt(clientX, clientY) } = target.closest("[data-pile]")?.dataset ?? {};
      if (pile) this.mode?.tap?.(card, pile);
    });
    addEventListener("keydown", (event) => this.#press(event));
    // A button that was clicked gives the focus up, or Space would press it again.
    // It does so before it acts, as a dialog would hand the focus back.
    addEventListener("click", ({ target, detail }) => detail && target.closest("nav button, .mode button")?.blur(), true);
  }

  #press(event) {
    const { key, target } = event;
    const action = this.mode?.keys?.[key.length === 1 ? key.toLowerCase() : key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (key === " " && target.closest("button:not([data-pile])")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!event.repeat || key.startsWith("Arrow")) action();
  }

  open(mode) {
    const last = this.mode;
    const byKeyboard = last && byId(last.panel).querySelector(":focus-visible");
    if (last && last !== mode) byId(last.panel).hidden = true;
    if (mode) byId(mode.panel).hidden = false;
    document.body.classList.toggle("in-mode", Boolean(mode));
    this.mode = mode;
    if (last !== mode) last?.leave?.();
    this.onChange();
    if (byKeyboard && !mode) this.table.focus();
  }

  close = () => this.mode && this.open(null);
}
