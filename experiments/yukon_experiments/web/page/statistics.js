// The statistics. Each change reads the stored figures afresh, so that two tabs do not undo each other's.

import { blank, load, save } from "./storage.js";

export function clockText(seconds) {
  const whole = Math.floor(seconds);
  const pad = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

export function countGame() {
  const figures = load("statistics");
  save("statistics", { ...figures, played: figures.played + 1 });
}

export const endedStreak = (id) => load("streaks").ended.some(({ by }) => by === id);

/**
 * The game `playing` is in play, and the games `left` were begun before it and are unwon. Each of those ends the
 * streak, once. Its length is noted, so that it joins up with the next if the game that ended it comes back.
 */
export function settleStreak(playing, left) {
  const [figures, { ended }] = [load("statistics"), load("streaks")];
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
  save("streaks", { ended });
  save("statistics", figures);
}

/** A streak can no longer come back once the game that ended it is gone. */
export function forgetStreaks(keptIds) {
  const { ended } = load("streaks");
  const first = ended.findIndex(({ by }) => keptIds.includes(by));
  if (first && ended.length) save("streaks", { ended: first < 0 ? [] : ended.slice(first) });
}

export function reset() {
  save("streaks", { ended: load("streaks").ended.map(({ by }) => ({ by, length: 0 })) });
  save("statistics", blank("statistics"));
}

/** Gives the names of the personal bests that the game set. */
export function countWin({ seconds, moves, helped }) {
  const figures = load("statistics");
  figures.won += 1;
  figures.played = Math.max(figures.played, figures.won); // the figures may have been reset in mid-game
  figures.streak += 1;
  figures.longestStreak = Math.max(figures.longestStreak, figures.streak);
  const results = [["bestSeconds", Math.floor(seconds), "best time"], ["fewestMoves", moves.length, "fewest moves"]];
  const bests = results.filter(([field, value]) => !helped && value < (figures[field] ?? Infinity));
  for (const [field, value] of bests) figures[field] = value;
  save("statistics", figures);
  return bests.map(([, , name]) => name);
}

export function draw(list) {
  const { played, won, streak, longestStreak, bestSeconds, fewestMoves } = load("statistics");
  const rows = {
    Played: played,
    Won: played ? `${won} (${Math.round((100 * won) / played)}%)` : won,
    "Best time": bestSeconds === null ? "–" : clockText(bestSeconds),
    "Fewest moves": fewestMoves ?? "–",
    Streak: streak,
    "Longest streak": Math.max(longestStreak, streak),
  };
  const cell = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  list.replaceChildren(...Object.entries(rows).flatMap(([name, value]) => [cell("dt", name), cell("dd", value)]));
}
