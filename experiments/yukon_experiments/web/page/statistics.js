// The statistics. Each change reads the stored figures afresh, so that two tabs do not undo each other's.

import { GRADES } from "./deals.js";
import { make } from "./dom.js";
import { blank, load, save } from "./storage.js";

export function clockText(seconds) {
  const whole = Math.floor(seconds);
  const pad = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

/** The figures of one kind of game: any deal, or the winnable deals of one grade. */
class Book {
  constructor(suffix) {
    [this.figuresKey, this.streaksKey] = [`statistics${suffix}`, `streaks${suffix}`];
  }

  countGame() {
    const figures = load(this.figuresKey);
    save(this.figuresKey, { ...figures, played: figures.played + 1 });
  }

  endedStreak(id) {
    return load(this.streaksKey).ended.some(({ by }) => by === id);
  }

  /**
   * The game `playing` is in play, and the games `left` were begun before it and are unwon. Each of those ends the
   * streak, once. Its length is noted, so that it joins up with the next if the game that ended it comes back.
   */
  settleStreak(playing, left) {
    const [figures, { ended }] = [load(this.figuresKey), load(this.streaksKey)];
    const ending = left.filter((id) => !ended.some(({ by }) => by === id));
    const place = ended.findIndex(({ by }) => by === playing);
    if (place < 0 && !ending.length) return;
    if (place >= 0) {
      const [{ length }] = ended.splice(place, 1);
      if (ended[place]) ended[place].length += length;
      else figures.streak += length;
    }
    for (const by of ending) {
      ended.push({ by, length: figures.streak });
      figures.streak = 0;
    }
    save(this.streaksKey, { ended });
    save(this.figuresKey, figures);
  }

  /** A streak can no longer come back once the game that ended it is gone. */
  forgetStreaks(keptIds) {
    const { ended } = load(this.streaksKey);
    const first = ended.findIndex(({ by }) => keptIds.includes(by));
    if (first && ended.length) save(this.streaksKey, { ended: first < 0 ? [] : ended.slice(first) });
  }

  reset() {
    save(this.streaksKey, { ended: load(this.streaksKey).ended.map(({ by }) => ({ by, length: 0 })) });
    save(this.figuresKey, blank("statistics"));
  }

  /** Gives the names of the personal bests that the game set. */
  countWin({ seconds, moves, helped }) {
    const figures = load(this.figuresKey);
    figures.won += 1;
    figures.played = Math.max(figures.played, figures.won); // the figures may have been reset in mid-game
    figures.streak += 1;
    figures.longestStreak = Math.max(figures.longestStreak, figures.streak);
    const results = [["bestSeconds", Math.floor(seconds), "best time"], ["fewestMoves", moves.length, "fewest moves"]];
    const bests = results.filter(([field, value]) => !helped && value < (figures[field] ?? Infinity));
    for (const [field, value] of bests) figures[field] = value;
    save(this.figuresKey, figures);
    return bests.map(([, , name]) => name);
  }

  rows() {
    const { played, won, streak, longestStreak, bestSeconds, fewestMoves } = load(this.figuresKey);
    return {
      Played: played,
      Won: played ? `${won} (${Math.round((100 * won) / played)}%)` : won,
      "Best time": bestSeconds === null ? "–" : clockText(bestSeconds),
      "Fewest moves": fewestMoves ?? "–",
      Streak: streak,
      "Longest streak": Math.max(longestStreak, streak),
    };
  }
}

const anyDeal = new Book("");
const graded = new Map(GRADES.map((grade) => [grade, new Book(`.${grade}`)]));

/** Where a game counts. An entered position and a game played again count nowhere. */
export const bookOf = ({ grade, board, practice }) => (board || practice ? null : (graded.get(grade) ?? anyDeal));
export const reset = () => [anyDeal, ...graded.values()].forEach((book) => book.reset());

export function draw(list, table) {
  const [rows, columns] = [anyDeal.rows(), [...graded.values()].map((book) => book.rows())];
  list.replaceChildren(...Object.entries(rows).flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
  const row = (name, tag, cells) => make("tr", {}, make("th", {}, name), ...cells.map((cell) => make(tag, {}, cell)));
  table.replaceChildren(row("", "th", GRADES), ...Object.keys(rows).map((name) => row(name, "td", columns.map((one) => one[name]))));
}
