// Exporting the games and statistics to a file, and merging those of a file or of an older storage format.

import { make } from "./dom.js";
import * as saved from "./saved.js";
import { KEYS, mergeBalances, mergeResults } from "./statistics.js";
import { FORMAT, flush, isSound, load, loadAll, remove, repaired, save, typeOf } from "./storage.js";
import { OLD_KEYS, upgraded } from "./upgrade.js";

const KIND = "Yukon solitaire: statistics and games";
const MAX_BYTES = 20e6; // a browser's storage holds far less
const MERGES = { result: mergeResults, balance: mergeBalances, helped: (one, other) => ({ deals: [...new Set([...one.deals, ...other.deals])] }) };

/** Merges items into the storage, and returns what became of each game. */
function merge(items) {
  for (const [key, item] of Object.entries(items)) {
    if (MERGES[typeOf(key)]) save(key, MERGES[typeOf(key)](load(key), repaired(key, item)));
  }
  return items.games.games.map((game) => saved.merge(repaired("game", game)));
}

/** The old items go only once the new ones are safely stored. */
export function upgradeStorage() {
  const items = loadAll(OLD_KEYS);
  if (!Object.keys(items).length) return;
  merge(upgraded(items));
  if (flush()) Object.keys(items).forEach(remove);
}

export function saveToFile() {
  const items = { games: { games: saved.all().filter(saved.isBegun) }, helped: load("helped"), ...loadAll(KEYS) };
  const href = URL.createObjectURL(new Blob([JSON.stringify({ kind: KIND, format: FORMAT, items })], { type: "application/json" }));
  make("a", { href, download: `yukon-${new Date().toISOString().slice(0, 10)}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Returns the words that say what happened. A file that cannot be used changes nothing. */
export async function loadFromFile(file) {
  const found = file.size <= MAX_BYTES && (await file.text().then(JSON.parse).catch(() => null));
  const refusal = (cause) => `${file.name} ${cause}. Nothing was changed.`;
  if (found?.kind !== KIND) return refusal("is not a complete export of this page. To open a benchmark's game, use yukon play --replay");
  if (!(found.format <= FORMAT)) return refusal("comes from a newer Yukon");
  const { items } = found;
  const isWhole = (game) => isSound("game", game) && saved.isGame(game);
  if (!Object.entries(items ?? {}).every((item) => isSound(...item)) || !items?.games?.games?.every(isWhole)) return refusal("is damaged");
  const outcomes = merge(found.format < FORMAT ? upgraded(items) : items);
  const [added, continued, forked] = ["added", "continued", "forked"].map((outcome) => outcomes.filter((one) => one === outcome).length);
  return [
    `The statistics are merged. New games: ${added}. Games that went further: ${continued}.`,
    forked && `Games that went another way: ${forked}. Both lines are kept under Deal, and count as one game.`,
    !flush() && "The browser cannot store them, so keep the file.",
  ].filter(Boolean).join(" ");
}
