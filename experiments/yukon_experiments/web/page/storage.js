// What the browser keeps: the game in progress, the statistics and the settings, each under its own key.

const FORMAT = 1;
const isCount = (value) => Number.isSafeInteger(value) && value >= 0;
const isBest = (value) => value === null || isCount(value);
const isFlag = (value) => typeof value === "boolean";

export const isDeal = (text) => typeof text === "string" && /^[1-9]\d{0,20}$/.test(text) && BigInt(text) <= 10n ** 20n;

// By key and field: what is valid, and what replaces a damaged value.
const FIELDS = {
  statistics: {
    played: [isCount, 0],
    won: [isCount, 0],
    streak: [isCount, 0],
    longestStreak: [isCount, 0],
    bestSeconds: [isBest, null],
    fewestMoves: [isBest, null],
  },
  settings: { muted: [isFlag, false] },
  game: {
    deal: [isDeal, null],
    moves: [(moves) => Array.isArray(moves) && moves.every((move) => typeof move === "string"), []],
    seconds: [(seconds) => Number.isFinite(seconds) && seconds >= 0, 0],
    helped: [isFlag, false],
    counted: [isFlag, false],
    won: [isFlag, false],
  },
};

const unsaved = new Map(); // where storage is blocked or full, things last until the page closes

export const blank = (key) => Object.fromEntries(Object.entries(FIELDS[key]).map(([name, [, value]]) => [name, value]));

function stored(key) {
  try {
    return JSON.parse(unsaved.get(key) ?? localStorage.getItem(`yukon.${key}`)) ?? {};
  } catch {
    return {};
  }
}

export function load(key) {
  const found = stored(key);
  const values = blank(key);
  for (const [name, [isValid]] of Object.entries(FIELDS[key])) if (isValid(found[name])) values[name] = found[name];
  return values;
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
