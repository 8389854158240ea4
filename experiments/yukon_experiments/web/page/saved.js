// The saved games, which all tabs share. Each change reads them afresh, so that no tab undoes another's.
// The item "games" has them all, the last played first, and "game" repeats that one.

import { blank, load, loadTabGame, repaired, save } from "./storage.js";

const MOST_KEPT = 30; // of each shelf. Won games are kept too, as a second tab must not win them again.

export const isBegun = (game) => game.counted || game.moves.length > 0 || game.board !== null;
export const kindOf = (game) => (game.practice ? "practice" : game.grade);
const hasStart = (game) => game.deal || game.board;
const isUnfinished = (game) => isBegun(game) && !game.won;
const shelf = (game) => `${game.won} ${game.practice} ${game.board === null}`;
const without = (id, games) => games.filter((game) => game.id !== id);

export function all() {
  const games = load("games").games.map((game) => repaired("game", game)).filter((game) => game.id && hasStart(game));
  const last = load("game");
  if (!hasStart(last)) return games;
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

export function create(fields) {
  return { ...blank("game"), id: crypto.getRandomValues(new Uint32Array(2)).join("-"), ...fields };
}

function write(games) {
  save("games", { games });
  save("game", games[0] ?? blank("game"));
}

/** Makes this the last played game. One without a move is not kept behind it, so no run of new deals pushes one out. */
export function put(game) {
  const others = without(game.id, all());
  for (const { deal, helped } of others.slice(0, 1)) if (helped) noteHelp(deal); // format 1 notes it in the game alone
  const begun = others.filter((other) => other.won || isBegun(other));
  const hasRoom = (other, place) => begun.slice(0, place).filter((newer) => shelf(newer) === shelf(other)).length < MOST_KEPT;
  write([game, ...begun.filter(hasRoom)]);
}

/** Changes some fields of a game, and neither the others nor its place among the games. */
export function amend(id, fields) {
  const last = load("game");
  save("games", { games: load("games").games.map((game) => (game?.id === id ? { ...game, ...fields } : game)) });
  if (last.id === id) save("game", { ...last, ...fields });
}

export const forget = (id) => write(without(id, all()));

// What help revealed about a deal is still known whenever it is dealt again.
export function wasHelped(deal) {
  return load("helped").deals.includes(deal) || all().some((game) => deal && game.deal === deal && game.helped);
}

export const noteHelp = (deal) => deal && save("helped", { deals: [...new Set([...load("helped").deals, deal])] });
