// Entering a position, by pasting it or by tapping its cards. The server says whether it can be.

import { about, ask, isRefusal } from "./api.js";
import { RANKS, spelled, spoken } from "./cards.js";
import { FULL_RANKS } from "./deals.js";
import { byId, connectPad, onClicks, openDialog } from "./dom.js";
import { startCorrected } from "./naming.js";
import { notify } from "./notice.js";
import { blank, load, save } from "./storage.js";
import { COLUMNS, FOUNDATIONS, pileName } from "./table.js";

const MAX_DOWN = 21;

function boardText({ columns, foundations }, ranks = FULL_RANKS) {
  const tops = FOUNDATIONS.map((suit) => `${suit}-${RANKS[foundations[suit] - 1] ?? 0}`);
  const lines = columns.map((cards) => cards.map((card) => card ?? "<??>").join(" ") || ":");
  return [...(ranks === FULL_RANKS ? [] : [`Ranks: ${ranks}`]), `Foundations: ${tops.join(" ")}`, ...lines].join("\n");
}

export class Entry {
  panel = "entry";
  #draft; // laid out as a position is, and stored at each change
  #replay = null; // a game whose start is being corrected
  #pile = "1"; // where the next card goes
  #chosen = null; // or the card that it replaces

  constructor(table, game, stage) {
    Object.assign(this, { table, game, stage });
    this.offer = connectPad("entry-pad", (card) => this.#change(() => this.#put(card)));
    byId("position-text").addEventListener("input", ({ target }) => save("pasted", { text: target.value }));
    onClicks({
      "open-position"() {
        byId("position-error").textContent = "";
        byId("position-text").value = load("pasted").text;
        openDialog("position-dialog");
      },
      "read-position": () => this.#startPasted(),
      "open-entry": () => this.#open(load("draft"), null, "1"),
      "edit-start": () => game.inTurn(() => this.correctStart(game.record, "1")),
      "start-entry": () => this.#startDraft(),
      "close-entry": stage.close,
      "clear-entry": () => confirm("Take all the cards off?") && this.#change(() => (this.#draft = blank("draft"))),
      "fewer-down": () => this.#change(() => this.#column?.[0] === null && this.#column.shift()),
      "more-down": () => this.#change(() => this.#draft.columns.flat().filter((card) => !card).length < MAX_DOWN && this.#column?.unshift(null)),
      "delete-card": () => this.#change(() => this.#delete()),
      "next-pile": () => this.#choose(null, table.piles[(table.piles.indexOf(this.#pile) + 1) % table.piles.length]),
    });
  }

  get #column() {
    return this.#draft.columns[this.#pile - 1];
  }

  #isHome = (card) => RANKS.indexOf(card[0]) < this.#draft.foundations[card[1]];
  #isLaid = (card) => this.#draft.columns.flat().includes(card);

  #open(draft, replay, pile) {
    [this.#draft, this.#replay] = [draft, replay];
    this.title = replay ? "Editing the start" : "A new position";
    this.stage.open(this);
    this.#choose(null, pile);
  }

  /** Lays out the start of an entered game to be put right. Its moves are then played again, as far as they can be. */
  async correctStart(record, pile) {
    const { columns, foundations } = await ask("position", about({ ...record, moves: [] }));
    this.#open({ columns, foundations }, record, pile);
  }

  get #count() {
    const { columns, foundations } = this.#draft;
    return Object.values(foundations).reduce((sum, height) => sum + height, columns.flat().length);
  }

  /** A tap chooses a card or a pile. A chosen card moves onto whatever is tapped in another column, even a face-down card. */
  tap(card, pile, isFaceDown) {
    const [chosen, source, target] = [this.#chosen, this.#column, this.#draft.columns[pile - 1]];
    if (!chosen || !target || target === source) return this.#choose(card !== chosen && target ? card : null, pile);
    this.#pile = pile;
    this.#change(() => {
      source.splice(source.indexOf(chosen), 1);
      target.splice(card || isFaceDown ? target.lastIndexOf(card ?? null) + 1 : target.length, 0, chosen);
    });
  }

  #choose(card, pile) {
    [this.#chosen, this.#pile] = [card, pile];
    this.#draw();
  }

  #change(edit) {
    edit();
    this.#chosen = null;
    if (!this.#replay) save("draft", this.#draft);
    notify(null);
    this.#draw();
  }

  #put(card) {
    const column = this.#column;
    if (!column) this.#draft.foundations[card[1]] = RANKS.indexOf(card[0]) + 1;
    else if (this.#chosen) column[column.indexOf(this.#chosen)] = card;
    else column.push(card);
  }

  #delete() {
    const [column, { foundations }] = [this.#column, this.#draft];
    if (column) column.splice(this.#chosen ? column.indexOf(this.#chosen) : -1, 1);
    else foundations[this.#pile] = Math.max(0, foundations[this.#pile] - 1);
  }

  /** A foundation's top card takes all the lower ones of its suit home. */
  #isOffered(card) {
    if (this.#column) return !this.#isHome(card) && !this.#isLaid(card);
    return card[1] === this.#pile && ![...RANKS.slice(0, RANKS.indexOf(card[0]) + 1)].some((rank) => this.#isLaid(rank + card[1]));
  }

  #draw() {
    const { table } = this;
    const count = this.#count;
    const down = this.#column?.filter((card) => !card).length;
    let task = this.#column ? `Column ${this.#pile}, ${down} face down: tap its cards, deepest first.` : `Tap the top card of the ${pileName(this.#pile)}.`;
    if (this.#chosen) task = `Replace ${spoken(this.#chosen)} with a card below, or tap the card in another column that it lies on.`;
    byId("entry-title").textContent = task;
    byId("start-entry").textContent = count === 52 ? "Play it" : `${count} of 52`;
    this.offer((card) => this.#isOffered(card));
    table.draw(this.#draft, true);
    table.mark("selected", this.#chosen ? [table.card(this.#chosen)] : []);
    table.mark("target", this.#chosen ? [] : [table.last(this.#pile)]);
  }

  #startDraft() {
    const [bare, lacking, replay] = [this.#draft.columns.findIndex((cards) => cards.at(-1) === null), 52 - this.#count, this.#replay];
    if (bare >= 0) {
      this.#choose(null, COLUMNS[bare]);
      return notify(`Column ${bare + 1} needs a face-up card, or no face-down ones.`);
    }
    if (lacking) {
      const remedy = lacking > 0 ? `Add ${lacking} more, face up, face down or home` : `Take off ${-lacking}, perhaps with − Down`;
      return notify(`A position has 52 cards, and this one has ${this.#count}. ${remedy}.`);
    }
    const board = boardText(this.#draft, replay?.ranks);
    this.#start(notify, async () => {
      if (replay) return notify(await startCorrected(this.game, { ...replay, board }));
      await this.game.start({ board, noReturn: this.game.record.noReturn });
      save("draft", blank("draft"));
    });
  }

  #startPasted() {
    const board = byId("position-text").value;
    const complain = (text) => (byId("position-error").textContent = text);
    if (board.trim()) this.#start(complain, () => this.game.start({ board, noReturn: this.game.record.noReturn }));
    else complain("Paste a position first, or tap its cards in.");
  }

  #start(complain, start) {
    this.game.inTurn(async () => {
      try {
        await start();
      } catch (error) {
        return complain(isRefusal(error) ? `That is not a whole Yukon position yet: ${spelled(error.message)}.` : error.message);
      }
      byId("position-dialog").close();
    });
  }
}
