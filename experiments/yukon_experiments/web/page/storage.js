// What the browser stores. Each game and each result has a key of its own, such as "game/ID", so that tabs
// that play different games never overwrite each other.

import { FULL_RANKS, GRADES, MINI_RANKS, isDeal } from "./deals.js";

export const FORMAT = 4;
const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
const isFlag = (value) => typeof value === "boolean";
const isText = (value) => typeof value === "string";
const listOf = (isValid) => (list) => Array.isArray(list) && list.every(isValid);
const isCard = (value) => /^[A2-9TJQK][CDHS]$/.test(value) && isText(value);
const isColumn = listOf((card) => card === null || isCard(card));
const AS_DEALT = [0, 1, 2, 3, 4, 5, 6].map((down) => Array(down).fill(null));

// A field is a pair: the test of a valid value, and what replaces a missing or damaged one.
const [COUNT, OPTIONAL_COUNT, FLAG] = [[isCount, 0], [isCount, null], [isFlag, false]];
const [OPTIONAL_TEXT, TEXTS] = [[isText, null], [listOf(isText), []]];
const COUNTS = [(counts) => counts?.constructor === Object && Object.values(counts).every(isCount), {}];
const ENDED = [listOf((end) => isText(end?.by) && isCount(end.length)), []];
const BESTS = { bestSeconds: OPTIONAL_COUNT, fewestMoves: OPTIONAL_COUNT };
const FIELDS = {
  game: {
    id: OPTIONAL_TEXT,
    touched: COUNT, // when it was last shown, in milliseconds
    previous: OPTIONAL_TEXT, // the id of the game that was left for this one
    deal: [isDeal, null],
    grade: [(grade) => GRADES.includes(grade), null],
    board: OPTIONAL_TEXT, // an entered position, in place of a deal
    named: [listOf(listOf(isCard)), []], // for each of its columns, the known face-down cards from the top
    turned: [listOf(isCard), []], // newly named cards, which the server then adds to `named`
    ranks: [(ranks) => MINI_RANKS.includes(ranks) || ranks === FULL_RANKS, FULL_RANKS],
    noReturn: FLAG, // cards may not come back from the foundations
    practice: FLAG, // outside the statistics
    watched: OPTIONAL_TEXT, // the agent's name, as long as the player has only watched
    moves: TEXTS,
    undone: TEXTS, // the moves that Redo would play, the next one first
    agentFrom: OPTIONAL_COUNT, // how many moves came before an agent's first
    handedAt: OPTIONAL_COUNT, // from here on, the moves and the undone ones are all the agent's
    decided: FLAG, // every card can simply go home
    seconds: [(seconds) => Number.isFinite(seconds) && seconds >= 0, 0],
    helped: FLAG,
    counted: FLAG, // has had its first move
    won: FLAG,
  },
  // statistics.js explains these two.
  result: { kind: OPTIONAL_TEXT, begun: OPTIONAL_COUNT, moved: COUNT, won: FLAG, decided: FLAG, byAgent: FLAG, inBalance: COUNT, ...BESTS },
  balance: { played: COUNTS, won: COUNTS, size: COUNT, ended: ENDED, streak: COUNT, longestStreak: COUNT, ...BESTS },
  helped: { deals: TEXTS },
  settings: { muted: FLAG, oneTap: [isFlag, true] },
  pasted: { text: [isText, ""] },
  draft: {
    columns: [(columns) => listOf(isColumn)(columns) && columns.length === 7, AS_DEALT],
    foundations: [(home) => [..."CDHS"].every((suit) => isCount(home?.[suit]) && home[suit] <= 13), { C: 0, D: 0, H: 0, S: 0 }],
  },
  games: { games: [Array.isArray, []] }, // in files, and in formats 2 and 3
  // Only formats 1 to 3 have these.
  statistics: { played: COUNT, won: COUNT, streak: COUNT, longestStreak: COUNT, ...BESTS },
  streaks: { ended: ENDED },
  sources: { id: OPTIONAL_TEXT, counts: COUNTS },
};

const unsaved = new Map(); // what a blocked or full storage has refused; it lasts until the page closes

/** Runs an operation on the storage, and returns undefined if the storage is blocked, full or damaged. */
function attempt(operation) {
  try {
    return operation();
  } catch {
    return undefined;
  }
}

export const typeOf = (key) => key.split(/[./]/)[0];

export function repaired(key, found) {
  const value = (name, [isValid, blank]) => (isValid(found?.[name]) ? found[name] : structuredClone(blank));
  return Object.fromEntries(Object.entries(FIELDS[typeOf(key)]).map(([name, field]) => [name, value(name, field)]));
}

/** Whether an item has no value that `repaired` would have to replace. */
export function isSound(key, found) {
  const isKept = ([name, value]) => (found[name] ?? null) === null || JSON.stringify(found[name]) === JSON.stringify(value);
  return Object.hasOwn(FIELDS, typeOf(key)) && found?.constructor === Object && Object.entries(repaired(key, found)).every(isKept);
}

export const blank = (key) => repaired(key, {});
export const load = (key) => repaired(key, attempt(() => JSON.parse(unsaved.get(key) ?? localStorage.getItem(`yukon.${key}`))));

/** Returns the items whose keys match a pattern, by key. */
export function loadAll(pattern) {
  const stored = (attempt(() => Object.keys(localStorage)) ?? []).flatMap((key) => key.match(/^yukon\.(.+)/)?.[1] ?? []);
  return Object.fromEntries([...stored, ...unsaved.keys()].filter((key) => pattern.test(key)).map((key) => [key, load(key)]));
}

/** Tries to store whatever is still waiting, and returns whether everything is now stored. */
export function flush() {
  const store = (key, text) => localStorage.setItem(`yukon.${key}`, text) ?? unsaved.delete(key);
  for (const [key, text] of unsaved) attempt(() => store(key, text));
  return !unsaved.size;
}

export function save(key, values) {
  unsaved.set(key, JSON.stringify({ format: FORMAT, ...values }));
  flush();
}

export function remove(key) {
  unsaved.delete(key);
  attempt(() => localStorage.removeItem(`yukon.${key}`));
}

export const isStored = (key) => !unsaved.has(key);
