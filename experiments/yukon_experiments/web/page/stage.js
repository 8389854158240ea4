// A mode borrows the table from the game: to review, to watch, to enter a position or to correct a card.

import { byId, focusTable, isDialogOpen } from "./dom.js";

export class Stage {
  // A mode has a `title` and the id of its `panel`. It may have `tap(card, pile, isFaceDown)` and `leave()`.
  mode = null;

  /** `onChange` is called when a mode has taken the table, and when the game has it back. */
  constructor(table, onChange) {
    this.onChange = onChange;
    table.element.addEventListener("click", ({ target, clientX, clientY }) => {
      const { card, pile = table.pileAt(clientX, clientY) } = target.closest("[data-pile]")?.dataset ?? {};
      if (pile) this.mode?.tap?.(card, pile, target.matches(".down"));
    });
    addEventListener("keydown", (event) => this.#press(event));
    // A button that was clicked gives the focus up, or Space would press it again.
    // It does so before it acts, as a dialog would hand the focus back.
    addEventListener("click", ({ target, detail }) => detail && target.closest("nav button, .mode button")?.blur(), true);
  }

  /** A key presses the button that names it in `aria-keyshortcuts`, if that button belongs to the mode on the table. */
  #press(event) {
    const { key, target, repeat, ctrlKey, metaKey, shiftKey } = event;
    const modifiers = ctrlKey || metaKey ? `Control+${shiftKey ? "Shift+" : ""}` : "";
    const buttons = document.querySelectorAll(`[aria-keyshortcuts~="${CSS.escape(modifiers + (key === " " ? "Space" : key))}" i]`);
    const button = [...buttons].find((one) => one.id === "mute" || one.closest(".mode")?.id === this.mode?.panel);
    if (!button || event.altKey || isDialogOpen() || (key === " " && target.closest("button:not([data-pile])"))) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!repeat || key.startsWith("Arrow") || button.matches("#undo, #redo")) button.click();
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
    if (byKeyboard && !mode) focusTable();
  }

  close = () => this.mode && this.open(null);
}
