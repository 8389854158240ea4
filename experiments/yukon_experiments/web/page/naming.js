// In an entered game the player names each card as it is turned, and can correct any that was misnamed.

import { about, ask } from "./api.js";
import { RANKS, SUITS, movesText, spoken } from "./cards.js";
import { byId, connectPad, onClicks } from "./dom.js";
import { notify } from "./notice.js";
import { pileName } from "./table.js";

/** Returns the game in which two cards have each other's names, from its start on. */
function exchanged({ board, named, moves, undone }, one, other) {
  const rename = (text) => text.replace(new RegExp(`${one}|${other}`, "g"), (card) => (card === one ? other : one));
  return JSON.parse(rename(JSON.stringify({ board, named, moves, undone })));
}

/** Starts a new game with as many of the moves as the rules now allow, and returns the words that say so. */
export async function startCorrected(game, record, count = record.moves.length) {
  const { moves, undone } = record;
  try {
    await game.restart(record, { moves: moves.slice(0, count), undone: [...moves.slice(count), ...undone] });
  } catch (error) {
    if (!error.move) throw error;
    return startCorrected(game, record, error.move - 1);
  }
  if (count === moves.length) return "Corrected.";
  if (game.position.asks) return "Corrected. Name this card, and Redo plays your later moves.";
  return `Corrected. Move ${count + 1} was then impossible, so the game went back ${movesText(moves.length - count)}.`;
}

export class Naming {
  title = "Correction";
  panel = "correction";
  #wrong = null;

  constructor(table, game, stage, entry) {
    Object.assign(this, { table, game, stage, entry });
    this.offerTurned = connectPad("turned-pad", (card) => this.#name(card));
    this.offerRight = connectPad("correction-pad", (card) => game.inTurn(() => this.#correct(card)));
    onClicks({ "open-correction": () => this.#open(), "not-offered": () => this.#open(), "close-correction": stage.close });
  }

  /** Asks for the turned card, for as long as the game waits for one. */
  show() {
    const { asks } = this.game.position;
    byId("turned").hidden = !asks;
    byId("open-correction").hidden = byId("edit-start").hidden = !this.game.record.board;
    if (!asks) return;
    byId("turned-title").textContent = `Which card turned up in column ${asks.column}?`;
    this.offerTurned((card) => asks.cards.includes(card));
  }

  #name(card) {
    const { game } = this;
    game.inTurn(async () => {
      if (!game.position.asks?.cards.includes(card)) return;
      await game.rename({ turned: [card] });
      notify(`Turned ${spoken(card)}.`, { "Not that card": () => this.#open(card) });
    });
  }

  #open(card) {
    this.stage.open(this);
    this.table.draw(this.game.position, true);
    this.#wrong = null;
    this.tap(card);
  }

  /** Each further tap on a foundation goes one card deeper. */
  tap(tapped, pile) {
    const goesDeeper = pile in SUITS && this.table.card(this.#wrong)?.dataset.pile === pile && this.#wrong[0] !== "A";
    const card = goesDeeper ? RANKS[RANKS.indexOf(this.#wrong[0]) - 1] + pile : tapped;
    const deeper = pile in SUITS && card && card[0] !== "A" ? " Tap the pile again for the card beneath." : "";
    this.#wrong = card;
    byId("correction-title").textContent = card ? `What is ${spoken(card)} really?${deeper}` : "Tap the card on the table that is wrong.";
    this.offerRight((other) => card && other !== card);
    this.table.mark("selected", card ? [this.table.card(card)] : []);
  }

  /** The two cards change places. If the rules then refuse a move, a new game goes on from before it. */
  async #correct(right) {
    if (this.stage.mode !== this) return;
    const [{ game }, wrong] = [this, this.#wrong];
    const { foundations } = await ask("position", about({ ...game.record, moves: [] }));
    const home = [wrong, right].find((card) => RANKS.indexOf(card[0]) < foundations[card[1]]);
    if (home) {
      await this.entry.correctStart(game.record, home[1]);
      return notify(`This is the start, where ${spoken(home)} is home already. Put it right, and press Play it: your moves are played again.`);
    }
    const pile = this.table.card(right)?.dataset.pile;
    const exchange = pile ? ` ${spoken(right)} lay ${pile in SUITS ? "on the" : "in"} ${pileName(pile)}, so ${spoken(wrong)} now lies there.` : "";
    const corrected = exchanged(game.record, wrong, right);
    try {
      await game.rename(corrected);
      notify(`Corrected to ${spoken(right)}.${exchange}`, pile && { "Correct that one": () => this.#open(wrong) });
    } catch (error) {
      if (!error.move) throw error;
      notify((await startCorrected(game, { ...game.record, ...corrected })) + exchange);
    }
  }
}
