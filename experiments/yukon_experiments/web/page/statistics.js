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

/** The figures of one kind of game: any deal, the winnable deals of one grade, or those that the agent won. */
class Book {
  constructor(suffix) {
    [this.figuresKey, this.streaksKey] = [`statistics${suffix}`, `streaks${suffix}`];
  }

  countGame(change = 1) {
    const figures = load(this.figuresKey);
    save(this.figuresKey, { ...figures, played: Math.max(figures.won, figures.played + change) });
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

  /**
   * Adds another browser's figures, whose `played` and `won` are the new games alone. The longer streak goes on, and
   * the unfinished games of the other side, `ours` or `theirs`, cannot end it.
   */
  add(other, ours, theirs) {
    const figures = load(this.figuresKey);
    const takesStreak = other.played + other.won > 0 && (other.streak > figures.streak || !figures.played);
    const ended = takesStreak ? other.ended : load(this.streaksKey).ended;
    const harmless = (takesStreak ? ours : theirs).filter((id) => !ended.some(({ by }) => by === id));
    figures.won += other.won;
    figures.played = Math.max(figures.played + other.played, figures.won);
    figures.longestStreak = Math.max(figures.longestStreak, figures.streak, other.longestStreak, other.streak);
    if (takesStreak) figures.streak = other.streak;
    for (const best of ["bestSeconds", "fewestMoves"]) {
      if (other[best] !== null && other[best] < (figures[best] ?? Infinity)) figures[best] = other[best];
    }
    save(this.streaksKey, { ended: [...harmless.map((by) => ({ by, length: 0 })), ...ended] });
    save(this.figuresKey, figures);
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
const agents = new Book(".agent");
export const BOOKS = [anyDeal, ...graded.values(), agents];

/** Where a game counts. An entered position and a game played again count nowhere. */
export const bookOf = ({ grade, board, practice }) => (board || practice ? null : (graded.get(grade) ?? anyDeal));

/** Gives the names of the personal bests that the game set. A win with the agent's moves is not the player's game. */
export function countWin(record) {
  const book = bookOf(record);
  if (record.agentFrom === null) return book?.countWin(record) ?? [];
  book?.countGame(-1);
  agents.countWin({ ...record, helped: true });
  return [];
}

export function reset() {
  for (const book of BOOKS) book.reset();
  save("sources", blank("sources"));
}

export function draw(list, table) {
  const [rows, columns] = [anyDeal.rows(), [...graded.values()].map((book) => book.rows())];
  const figures = Object.entries({ ...rows, "Won by the agent": load(agents.figuresKey).won });
  list.replaceChildren(...figures.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
  const row = (name, tag, cells) => make("tr", {}, make("th", {}, name), ...cells.map((cell) => make(tag, {}, cell)));
  table.replaceChildren(row("", "th", GRADES), ...Object.keys(rows).map((name) => row(name, "td", columns.map((one) => one[name]))));
}
