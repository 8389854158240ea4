// Each change reads the stored figures afresh, so that two tabs do not undo each other's.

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

export const endStreak = () => save("statistics", { ...load("statistics"), streak: 0 });
export const reset = () => save("statistics", blank("statistics"));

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
    "Longest streak": longestStreak,
  };
  const cell = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  list.replaceChildren(...Object.entries(rows).flatMap(([name, value]) => [cell("dt", name), cell("dd", value)]));
}
