// What the browser keeps, each item under its own key. Format 1 lacks some items and fields, which start blank.

import { isDeal } from "./deals.js";

const FORMAT = 2;
const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
const isBest = (value) => value === null || isCount(value);
const isFlag = (value) => typeof value === "boolean";
const isText = (value) => typeof value === "string";
const listOf = (isValid) => (list) => Array.isArray(list) && list.every(isValid);

// By key and field: what is valid, and what replaces a missing or damaged value.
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
    moves: [listOf(isText), []],
    seconds: [(seconds) => Number.isFinite(seconds) && seconds >= 0, 0],
    helped: [isFlag, false],
    counted: [isFlag, false],
    won: [isFlag, false],
  },
  games: { games: [Array.isArray, []] },
  helped: { deals: [listOf(isText), []] },
};

const unsaved = new Map(); // where storage is blocked or full, things last until the page closes

export function repaired(key, found) {
  const fields = Object.entries(FIELDS[key]);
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
