// The saved games, which all tabs share.

import { FULL_RANKS } from "./deals.js";
import { blank, flush, isStored, load, loadAll, remove, save } from "./storage.js";

const MAX_KEPT = 30; // games on each shelf
const MAX_DELETED = 10; // games, by one request for more room

/** A deal that was asked for by its grade is listed even without a move, since nobody knows its number. */
export const isBegun = (game) => !game.watched && (game.counted || game.moves.length > 0 || game.board !== null || game.grade !== null);
export const isGame = (game) => Boolean(game.id && (game.deal || game.board));
export const lineOf = (game) => [...game.moves, ...game.undone];
export const startsWith = (moves, start) => start.every((move, n) => move === moves[n]);
const shelfOf = (game) => isBegun(game) && `${game.won} ${game.practice} ${game.counted} ${game.board === null}`;

/** A game that went two ways in two browsers has two records, "ID" and "ID~2", and one result. */
export const resultId = (game) => game.id.split("~")[0];

/** Returns all games, the last shown first. */
export const all = () => Object.values(loadAll(/^game\//)).filter(isGame).sort((one, other) => other.touched - one.touched);
export const find = (id) => [load(`game/${id}`)].find(isGame);
const put = (game) => save(`game/${game.id}`, game);
export const forget = (game) => remove(`game/${game.id}`);
export const amend = (id, fields) => find(id) && put({ ...find(id), ...fields });

/** Returns the time, later than that of any saved game even if the clock has been set back. */
export const now = () => Math.max(Date.now(), (all()[0]?.touched ?? 0) + 1);

const newId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
export const create = (fields) => ({ ...blank("game"), id: newId(), ...fields });

/** Saves a game. If it thereby joins a full shelf, the oldest game there is dropped. */
export function shelve(game) {
  const shelf = all().filter((other) => shelfOf(other) === shelfOf(game));
  if (shelf.length >= MAX_KEPT && !shelf.some(({ id }) => id === game.id)) forget(shelf.at(-1));
  put(game);
}

/** Merges a copy of a game from elsewhere, so that no move of either is lost. Returns what became of the copy. */
export function merge(copy) {
  const covers = (game, other) => game.board === other.board && game.won >= other.won && startsWith(lineOf(game), lineOf(other));
  const ours = all().filter((game) => resultId(game) === resultId(copy));
  if (ours.some((game) => covers(game, copy))) return "known";
  const behind = ours.find((game) => covers(copy, game));
  put({ ...copy, id: behind?.id ?? (find(copy.id) ? `${resultId(copy)}~${newId()}` : copy.id) });
  return behind ? "continued" : ours.length ? "forked" : "added";
}

/** Returns the games that could make room in a full storage, oldest first and won ones before unfinished ones. */
export function spare() {
  const oldest = all().slice(2).filter(({ id }) => isStored(`game/${id}`)).reverse();
  return oldest.sort((one, other) => isBegun(one) - isBegun(other) || other.won - one.won).slice(0, MAX_DELETED);
}

/** Deletes these games until everything fits, and returns how many were deleted. Their results stay. */
export function makeRoom(games) {
  let deleted = 0;
  while (!flush() && deleted < games.length) forget(games[deleted++]);
  return deleted;
}

// What help has revealed about a deal is still known whenever it is dealt again.
const helpKey = ({ deal, ranks }) => (ranks === FULL_RANKS ? deal : `${deal}/${ranks}`);
export const wasHelped = (game) => load("helped").deals.includes(helpKey(game));
export const noteHelp = (game) => game.deal && !wasHelped(game) && save("helped", { deals: [...load("helped").deals, helpKey(game)] });
