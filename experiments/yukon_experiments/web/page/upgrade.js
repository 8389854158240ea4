// Converts the items of formats 1 to 3, from the storage or from a file, to those of a file in today's format.

import { GRADES } from "./deals.js";
import { isBegun, isGame } from "./saved.js";
import { kindOf } from "./statistics.js";
import { repaired } from "./storage.js";

export const OLD_KEYS = /^(games?|sources|(statistics|streaks)(\.\w+)?)$/;

function gamesOf(item) {
  const listed = item("games").games.map((game) => repaired("game", game));
  const last = item("game"); // repeats the first of the list. Format 1 has only this one, without an id.
  const games = [{ ...last, id: last.id ?? `${last.deal}/${last.moves.length}` }, ...listed].filter(isGame);
  return games.filter(({ id }, place) => games.findIndex((game) => game.id === id) === place);
}

export function upgraded(items) {
  const item = (key) => repaired(key, items[key]);
  const games = gamesOf(item).map((game, place, { length }) => ({ ...game, touched: length - place }));
  const helped = [...item("helped").deals, ...games.flatMap((game) => (game.helped && game.deal) || [])];
  const upgrade = { games: { games }, helped: { deals: helped } };
  for (const game of games.filter((game) => isBegun(game) && game.counted && kindOf(game))) {
    const begun = item("games").games.find((listed) => listed?.id === game.id)?.order ?? 0;
    const { won, decided } = game;
    upgrade[`result/${game.id}`] = repaired("result", { kind: kindOf(game), begun, won, decided, inBalance: won ? 2 : 1 });
  }
  // A browser got an id only when it first exported. Any other is known by its last game, so a repeat adds nothing.
  const { id, counts } = item("sources");
  const browser = id ?? `${games[0]?.id}:${games[0]?.seconds}`;
  for (const kind of ["any", ...GRADES, "agent"]) {
    const suffix = kind === "any" ? "" : `.${kind}`;
    const totals = item(`statistics${suffix}`);
    const byBrowser = (field) => {
      const theirs = Object.entries(counts).filter(([name]) => name.endsWith(` statistics${suffix} ${field}`));
      const rest = theirs.reduce((total, [, count]) => total - count, totals[field]);
      return { ...(rest > 0 && { [browser]: rest }), ...Object.fromEntries(theirs.map(([name, count]) => [name.split(" ")[0], count])) };
    };
    const balance = { ...totals, ...item(`streaks${suffix}`), played: byBrowser("played"), won: byBrowser("won"), size: totals.played + totals.won };
    if (balance.size) upgrade[`balance/${kind}`] = balance;
  }
  return upgrade;
}
