// A mode borrows the table from the game: a review, the entering of a position, or the correcting of a card.

import { byId } from "./dom.js";

export class Stage {
  mode = null; // has a `title` and the id of its `panel`, and may have `tap(card, pile)` and an action for some `keys`

  /** `onChange` is called when a mode has taken the table, and when the game has it back. */
  constructor(table, onChange) {
    this.onChange = onChange;
    table.element.addEventListener("click", ({ target, clientX, clientY }) => {
      const { card, pile = table.pileAt(clientX, clientY) } = target.closest("[data-pile]")?.dataset ?? {};
      if (pile) this.mode?.tap?.(card, pile);
    });
  }

  open(mode) {
    if (this.mode) byId(this.mode.panel).hidden = true;
    if (mode) byId(mode.panel).hidden = false;
    document.body.classList.toggle("in-mode", Boolean(mode));
    this.mode = mode;
    this.onChange();
  }

  close = () => this.mode && this.open(null);
}
