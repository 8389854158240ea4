// What the browser keeps, each item under its own key. Format 1 lacks some items and fields, which start blank.

import { GRADES, isDeal } from "./deals.js";

const FORMAT = 2;
const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
const isBest = (value) => value === null || isCount(value);
const isFlag = (value) => typeof value === "boolean";
const isText = (value) => typeof value === "string";
const listOf = (isValid) => (list) => Array.isArray(list) && list.every(isValid);
const isCard = (value) => /^[A2-9TJQK][CDHS]$/.test(value) && isText(value);
const isColumn = listOf((card) => card === null || isCard(card));
const AS_DEALT = [0, 1, 2, 3, 4, 5, 6].map((down) => Array(down).fill(null));

// By key and field: what is valid, and what replaces a missing or damaged value.
// Each grade has statistics and streaks of its own, under keys such as "statistics.easy".
const FIELDS = {
  statistics: {
    played: [isCount, 0],
    won: [isCount, 0],
    streak: [isCount, 0],
    longestStreak: [isCount, 0],
    bestSeconds: [isBest, null],
    fewestMoves: [isBest, null],
  },
  streaks: { ended: [listOf((end) => isText(end?.by) && isCount(end.length)), []] },
  settings: { muted: [isFlag, false] },
  game: {
    id: [isText, null],
    order: [isCount, 0], // of first moves, among games
    deal: [isDeal, null],
    grade: [(grade) => GRADES.includes(grade), null],
    board: [isText, null], // an entered position, in place of a deal
    turned: [listOf(isCard), []], // its face-down cards, as they were named
    practice: [isFlag, false], // played again from a review
    moves: [listOf(isText), []],
    seconds: [(seconds) => Number.isFinite(seconds) && seconds >= 0, 0],
    helped: [isFlag, false],
    counted: [isFlag, false], // has had its first move
    won: [isFlag, false],
  },
  games: { games: [Array.isArray, []] },
  helped: { deals: [listOf(isText), []] },
  draft: {
    columns: [(columns) => listOf(isColumn)(columns) && columns.length === 7, AS_DEALT],
    foundations: [(home) => [..."CDHS"].every((suit) => isCount(home?.[suit]) && home[suit] <= 13), { C: 0, D: 0, H: 0, S: 0 }],
  },
};

const unsaved = new Map(); // where storage is blocked or full, things last until the page closes

export function repaired(key, found) {
  const fields = Object.entries(FIELDS[key.split(".")[0]]);
  return Object.fromEntries(
    fields.map(([name, [isValid, blank]]) => [name, isValid(found?.[name]) ? found[name] : structuredClone(blank)]),
  );
}

export const blank = (key) => repaired(key, {});

export function load(key) {
  try {
    return repaired(key, JSON.parse(unsaved.get(key) ?? localStorage.getItem(`yukon.${key}`)));
  } catch {
    return blank(key);
  }
}

export function save(key, values) {
  const text = JSON.stringify({ format: FORMAT, ...values });
  try {
    localStorage.setItem(`yukon.${key}`, text);
    unsaved.delete(key);
  } catch {
    unsaved.set(key, text);
  }
}

// The id of a tab's game lies in its entry of the history, which outlasts a reload and which no other tab sees.
export const loadTabGame = () => history.state?.game;
export function saveTabGame(id) {
  if (id !== loadTabGame()) history.replaceState({ game: id }, "");
}
