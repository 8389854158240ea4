// The saved games, which all tabs share. Each change reads them afresh, so that no tab undoes another's.
// The item "games" has them all, the last played first, and "game" repeats that one.

import { blank, isStored, load, loadTabGame, repaired, save, shortfall } from "./storage.js";

const MAX_KEPT = 30; // of each shelf. Won games are kept too, as a second tab must not win them again.

/** A deal that was asked for by its grade is kept even without a move, as nobody knows its number. */
export const isBegun = (game) => game.counted || game.moves.length > 0 || game.board !== null || game.grade !== null;
export const kindOf = (game) => (game.practice ? "practice" : game.grade);
const hasStart = (game) => game.deal || game.board;
export const isGame = (game) => Boolean(game.id && hasStart(game));
const isUnfinished = (game) => isBegun(game) && !game.won;
const shelf = (game) => `${game.won} ${game.practice} ${game.counted} ${game.board === null}`;
const without = (id, games) => games.filter((game) => game.id !== id);

export function all() {
  const games = load("games").games.map((game) => repaired("game", game)).filter(isGame);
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

export const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
export const create = (fields) => ({ ...blank("game"), id: newId(), ...fields });

function shelved(games) {
  return games.filter((game, place) => games.slice(0, place).filter((newer) => shelf(newer) === shelf(game)).length < MAX_KEPT);
}

function write(games) {
  save("games", { games });
  save("game", games[0] ?? blank("game"));
}

/** Makes this the last played game. One without a move is not kept behind it, so no run of new deals pushes one out. */
export function put(game) {
  const others = without(game.id, all());
  for (const { deal, helped } of others.slice(0, 1)) if (helped) noteHelp(deal); // format 1 notes it in the game alone
  const isRestarted = (other) => !other.counted && other.deal !== null && other.deal === game.deal && other.grade === game.grade;
  write([game, ...shelved(others.filter((other) => other.won || (isBegun(other) && !isRestarted(other))))]);
}

/** Adds games from elsewhere behind those that are here. Of two copies of a game, the one that went further stays. */
export function add(games) {
  const [last, ...others] = all();
  const goesFurther = (copy, game) => !game.won && (copy.won || game.moves.every((move, n) => move === copy.moves[n]));
  const further = (game) => games.find((copy) => copy.id === game.id && goesFurther(copy, game)) ?? game;
  const news = games.filter((game, place) => !find(game.id) && isBegun(game) && games.findIndex(({ id }) => id === game.id) === place);
  const kept = shelved([...others.map(further), ...news]);
  write(last ? [further(last), ...kept] : kept);
  const added = news.filter((game) => kept.includes(game)).length;
  return { added, unkept: news.length - added };
}

/**
 * Where the storage is full, the oldest games give way, won ones first. None goes unless that lets all be stored, nor
 * does this game or the one before it. Gives how many went.
 */
export function makeRoom() {
  if (isStored()) return 0;
  const games = all();
  const oldest = games.slice(2).reverse();
  const [spare, gone] = [[...oldest.filter(({ won }) => won), ...oldest.filter(({ won }) => !won)], []];
  let lacking = shortfall();
  for (; lacking > 0 && spare.length; lacking -= JSON.stringify(gone.at(-1)).length) gone.push(spare.shift());
  if (lacking > 0) return 0;
  write(games.filter((game) => !gone.includes(game)));
  if (isStored()) return gone.length;
  write(games);
  return 0;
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
