// What the browser keeps, each item under its own key. Each format adds items and fields to the one before;
// those that are missing start blank.

import { GRADES, isDeal } from "./deals.js";

export const FORMAT = 3;
const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
const isFlag = (value) => typeof value === "boolean";
const isText = (value) => typeof value === "string";
const listOf = (isValid) => (list) => Array.isArray(list) && list.every(isValid);
const isCard = (value) => /^[A2-9TJQK][CDHS]$/.test(value) && isText(value);
const isColumn = listOf((card) => card === null || isCard(card));
const AS_DEALT = [0, 1, 2, 3, 4, 5, 6].map((down) => Array(down).fill(null));

// By key and field: what is valid, and what replaces a missing or damaged value.
// Each grade has statistics and streaks of its own, under keys such as "statistics.easy"; so has the agent.
const FIELDS = {
  statistics: {
    played: [isCount, 0],
    won: [isCount, 0],
    streak: [isCount, 0],
    longestStreak: [isCount, 0],
    bestSeconds: [isCount, null],
    fewestMoves: [isCount, null],
  },
  streaks: { ended: [listOf((end) => isText(end?.by) && isCount(end.length)), []] },
  sources: { id: [isText, null], counts: [(counts) => counts?.constructor === Object && Object.values(counts).every(isCount), {}] },
  settings: { muted: [isFlag, false], oneTap: [isFlag, true] },
  game: {
    id: [isText, null],
    order: [isCount, 0], // of first moves, among games
    deal: [isDeal, null],
    grade: [(grade) => GRADES.includes(grade), null],
    board: [isText, null], // an entered position, in place of a deal
    turned: [listOf(isCard), []], // its face-down cards, as they were named
    practice: [isFlag, false], // played on from a review, or from a game that was watched
    noReturn: [isFlag, false], // cards may not come back from the foundations
    moves: [listOf(isText), []],
    undone: [listOf(isText), []], // the moves that Redo would play, the next first
    agentFrom: [isCount, null], // how many moves came before the agent's first
    decided: [isFlag, null], // has no bad link left, and so is as good as won; null until the server has said
    seconds: [(seconds) => Number.isFinite(seconds) && seconds >= 0, 0],
    helped: [isFlag, false],
    counted: [isFlag, false], // has had its first move
    won: [isFlag, false],
  },
  games: { games: [Array.isArray, []] },
  helped: { deals: [listOf(isText), []] },
  pasted: { text: [isText, ""] },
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

/** Whether an item has nothing that `repaired` would have to replace. */
export function isSound(key, found) {
  const isKept = ([name, value]) => found[name] === undefined || JSON.stringify(found[name]) === JSON.stringify(value);
  return found?.constructor === Object && Object.entries(repaired(key, found)).every(isKept);
}

export const blank = (key) => repaired(key, {});

export function load(key) {
  try {
    return repaired(key, JSON.parse(unsaved.get(key) ?? localStorage.getItem(`yukon.${key}`)));
  } catch {
    return blank(key);
  }
}

/** Items are stored in the order of their saving, so that no statistic gets ahead of the game that it counts. */
export function save(key, values) {
  unsaved.set(key, JSON.stringify({ format: FORMAT, ...values }));
  try {
    for (const waiting of unsaved.has("games") ? new Set(["games", ...unsaved.keys()]) : unsaved.keys()) {
      localStorage.setItem(`yukon.${waiting}`, unsaved.get(waiting));
      unsaved.delete(waiting);
    }
  } catch {
    // It is tried again with the next item.
  }
}

export const isStored = () => !unsaved.size;

/** How many characters the storage lacks for what could not be stored. */
export function shortfall() {
  try {
    const growth = ([key, text]) => text.length - (localStorage.getItem(`yukon.${key}`)?.length ?? -`yukon.${key}`.length);
    return [...unsaved].reduce((sum, item) => sum + Math.max(0, growth(item)), 0);
  } catch {
    return Infinity;
  }
}

// The id of a tab's game lies in its entry of the history, which outlasts a reload and which no other tab sees.
export const loadTabGame = () => history.state?.game;
export function saveTabGame(id) {
  if (id !== loadTabGame()) history.replaceState({ game: id }, "");
}
