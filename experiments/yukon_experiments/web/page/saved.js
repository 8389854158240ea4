// The saved games, which all tabs share. Each change reads them afresh, so that no tab undoes another's.
// The item "games" has them all, the last played first, and "game" repeats that one.

import { blank, load, loadTabGame, repaired, save } from "./storage.js";

const MOST_KEPT = 30; // of unfinished games, and of won ones, which a second tab must not win again

export const isBegun = (game) => game.counted || game.moves.length > 0;
const isUnfinished = (game) => isBegun(game) && !game.won;
const without = (id, games) => games.filter((game) => game.id !== id);

export function all() {
  const games = load("games").games.map((game) => repaired("game", game)).filter(({ id, deal }) => id && deal);
  const last = load("game");
  if (!last.deal) return games;
  if (last.id) return [last, ...without(last.id, games)];
  // Format 1 has no id. A tab that still runs its page stores the game again at any time, over all later play.
  const id = `${last.deal}/${last.moves.length}`;
  return games.some((game) => game.id === id) ? games : [{ ...last, id }, ...games];
}

export const find = (id) => all().find((game) => game.id === id);
export const unfinished = () => all().filter(isUnfinished);
export const nextOrder = () => 1 + Math.max(0, ...all().map(({ order }) => order));

/** A reloaded tab goes on with its own game, and a new one with the last played. So does any tab after format 1. */
export const toResume = () => (load("game").id && find(loadTabGame())) || all()[0];

export function create(deal) {
  return { ...blank("game"), id: crypto.getRandomValues(new Uint32Array(2)).join("-"), deal };
}

function write(games) {
  save("games", { games });
  save("game", games[0] ?? blank("game"));
}

/** Makes this the last played game. One without a move is not kept behind it, so no run of new deals pushes one out. */
export function put(game) {
  const others = without(game.id, all());
  for (const { deal, helped } of others.slice(0, 1)) if (helped) noteHelp(deal); // format 1 notes it in the game alone
  const kept = [others.filter(isUnfinished), others.filter(({ won }) => won)].flatMap((some) => some.slice(0, MOST_KEPT));
  write([game, ...others.filter((other) => kept.includes(other))]);
}

/** Changes some fields of a game, and neither the others nor its place among the games. */
export function amend(id, fields) {
  const last = load("game");
  save("games", { games: load("games").games.map((game) => (game?.id === id ? { ...game, ...fields } : game)) });
  if (last.id === id) save("game", { ...last, ...fields });
}

export const forget = (id) => write(without(id, all()));

// What help revealed about a deal is still known whenever it is dealt again.
export const wasHelped = (deal) => load("helped").deals.includes(deal) || all().some((game) => game.deal === deal && game.helped);
export const noteHelp = (deal) => save("helped", { deals: [...new Set([...load("helped").deals, deal])] });
