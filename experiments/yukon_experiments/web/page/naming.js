// In an entered game the player names each card as it is turned, and can correct any that was misnamed.

import { Refusal } from "./api.js";
import { movesText, spoken } from "./cards.js";
import { byId, onClicks } from "./dom.js";
import { notify, say } from "./notice.js";
import { makePad } from "./pad.js";

/** The game in which two cards have each other's names, from its start on. */
function exchanged({ board, turned, moves }, one, other) {
  const rename = (text) => text.replace(new RegExp(`${one}|${other}`, "g"), (card) => (card === one ? other : one));
  return { board: rename(board), turned: turned.map(rename), moves: moves.map(rename) };
}

export class Naming {
  title = "Correction";
  panel = "correction";
  #wrong = null;

  constructor(table, game, stage) {
    Object.assign(this, { table, game, stage });
    this.offerTurned = makePad(byId("turned-pad"), (card) => this.#name(card));
    this.offerRight = makePad(byId("correction-pad"), (card) => game.inTurn(() => this.#correct(card)));
    onClicks({ "open-correction": () => this.#open(), "not-offered": () => this.#open(), "close-correction": stage.close });
  }

  /** Asks for the turned card, for as long as the game waits for one. */
  show() {
    const { asks } = this.game.position;
    byId("turned").hidden = !asks;
    byId("open-correction").hidden = !this.game.record.board;
    if (!asks) return;
    byId("turned-title").textContent = `Which card turned up in column ${asks.column}?`;
    this.offerTurned((card) => asks.cards.includes(card));
  }

  #name(card) {
    const { game } = this;
    game.inTurn(async () => {
      if (!game.position.asks?.cards.includes(card)) return;
      await game.rename({ turned: [...game.record.turned, card] });
      notify(`Turned ${spoken(card)}.`, { "Not that card": () => this.#open(card) });
    });
  }

  #open(card) {
    this.stage.open(this);
    this.table.draw(this.game.position, true);
    this.tap(card);
  }

  tap(card) {
    this.#wrong = card;
    byId("correction-title").textContent = card ? `What is ${spoken(card)} really?` : "Tap the card on the table that is wrong.";
    this.offerRight((other) => card && other !== card);
    this.table.mark("selected", card ? [this.table.card(card)] : []);
  }

  /** If the rules then refuse a move, a new game goes on from before it, and the old one is kept. */
  async #correct(right) {
    if (this.stage.mode !== this) return;
    const { game } = this;
    const corrected = exchanged(game.record, this.#wrong, right);
    try {
      await game.rename(corrected);
      say(`Corrected to ${spoken(right)}`);
    } catch (error) {
      if (!(error instanceof Refusal && error.move)) throw error;
      const dropped = corrected.moves.splice(error.move - 1);
      await game.start(corrected);
      notify(`Corrected. Move ${error.move} was then impossible, so the game went back ${movesText(dropped.length)}.`);
    }
  }
}
