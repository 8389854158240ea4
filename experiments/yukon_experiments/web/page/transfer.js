// Saving the statistics and games to a file, and adding those of a file to the ones that are here.

import { make } from "./dom.js";
import * as saved from "./saved.js";
import { BOOKS, bookOf } from "./statistics.js";
import { FORMAT, isSound, isStored, load, repaired, save } from "./storage.js";

const KIND = "Yukon solitaire: statistics and games";
const LARGEST = 20e6; // bytes; a browser's storage holds far less
const COUNTS = ["played", "won"];
const ITEMS = ["games", "helped", "sources", ...BOOKS.flatMap((book) => [book.figuresKey, book.streaksKey])];

/**
 * Each count, split by the browser in which its games were played, as "browser book field". So a file that is loaded
 * twice, or that comes back by way of another browser, adds only the games that are new.
 */
function countsByBrowser() {
  const { id, counts } = load("sources");
  if (!id) save("sources", { id: saved.newId(), counts });
  const own = BOOKS.flatMap(({ figuresKey }) =>
    COUNTS.map((field) => {
      const others = Object.entries(counts).filter(([name]) => name.endsWith(` ${figuresKey} ${field}`));
      const count = others.reduce((rest, [, theirs]) => rest - theirs, load(figuresKey)[field]);
      return [`${load("sources").id} ${figuresKey} ${field}`, Math.max(0, count)];
    }),
  );
  return { ...counts, ...Object.fromEntries(own) };
}

export function saveToFile() {
  const items = { ...Object.fromEntries(ITEMS.map((key) => [key, load(key)])), games: { games: saved.all() }, sources: { counts: countsByBrowser() } };
  const href = URL.createObjectURL(new Blob([JSON.stringify({ kind: KIND, format: FORMAT, items })], { type: "application/json" }));
  make("a", { href, download: `yukon-${new Date().toISOString().slice(0, 10)}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function readItems(file) {
  let found = null;
  try {
    if (file.size <= LARGEST) found = JSON.parse(await file.text());
  } catch {
    // It is no JSON, and so is refused below.
  }
  if (found?.kind !== KIND) throw new Error(`${file.name} is not a whole file that this page saved.`);
  if (!(found.format <= FORMAT)) throw new Error(`${file.name} comes from a newer Yukon.`);
  const { items } = found;
  const sound = ITEMS.every((key) => isSound(key, items?.[key])) && items.games.games?.every((game) => isSound("game", game) && saved.isGame(game));
  if (!sound) throw new Error(`${file.name} is damaged.`);
  return Object.fromEntries(ITEMS.map((key) => [key, repaired(key, items[key])]));
}

/** Gives the words that say what happened. A file that cannot be used changes nothing. */
export async function loadFromFile(file) {
  let items;
  try {
    items = await readItems(file);
  } catch ({ message }) {
    return `${message} Nothing was changed.`;
  }
  const [known, { id, counts }] = [countsByBrowser(), load("sources")];
  const news = Object.entries(items.sources.counts).filter(([name, count]) => !name.startsWith(`${id} `) && count > (known[name] ?? 0));
  const ours = saved.unfinished();
  const { added, unkept } = saved.add(items.games.games.map((game) => repaired("game", game)));
  const theirs = saved.unfinished().filter((game) => !ours.some((our) => our.id === game.id));
  let played = 0;
  for (const book of BOOKS) {
    const gain = (field) => news.filter(([name]) => name.endsWith(` ${book.figuresKey} ${field}`)).reduce((sum, [name, count]) => sum + count - (known[name] ?? 0), 0);
    const idsIn = (games) => games.filter((game) => bookOf(game) === book).map((game) => game.id);
    const other = { ...items[book.figuresKey], ...items[book.streaksKey], played: gain("played"), won: gain("won") };
    book.add(other, idsIn(ours), idsIn(theirs));
    played += other.played;
  }
  save("sources", { id, counts: { ...counts, ...Object.fromEntries(news) } });
  save("helped", { deals: [...new Set([...load("helped").deals, ...items.helped.deals])] });
  return [
    `Added ${played} to the games played, and ${added} to those that can be opened.`,
    unkept && `The ${unkept} oldest are only in the file, as the lists are full.`,
    !isStored() && "The browser cannot store them, so keep the file.",
  ].filter(Boolean).join(" ");
}
