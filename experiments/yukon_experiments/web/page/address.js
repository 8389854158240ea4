// The view: what the page shows, as the query of its address. docs/playing.md lists the parameters.

import { FULL_RANKS, MINI_RANKS } from "./deals.js";

const WINDOW = 10_000; // milliseconds, in which a browser allows about 100 changes of the address
const [QUICK_WRITES, DELAY] = [50, 250]; // after so many in one window, each waits for so many milliseconds
const parse = (query) => Object.fromEntries(new URLSearchParams(query));

const HOME = parse(document.body.dataset.home); // the view that the command line asked for
let [writes, timer] = [[], null];

export function read() {
  timer = clearTimeout(timer);
  const view = parse(location.search);
  if (location.hash && !view.deal?.trim()) view.deal = parse(`deal=${location.hash}`).deal; // from an unescaped "?deal=#580"
  return Object.keys(view).length ? view : { ...HOME };
}

/** Returns a view's rules. Those that it does not name are the server's. */
export function rulesIn(view) {
  const { ranks, return: returns } = { ...HOME, ...view };
  return { ranks: MINI_RANKS.find((mini) => mini === Number(ranks)) ?? FULL_RANKS, noReturn: returns === "no" };
}

/** Returns the view of a game's deal and rules. It names a rule unless that is the usual one, also on this server. */
export const viewOf = ({ deal, ranks, noReturn }) => ({
  deal,
  ranks: (ranks !== FULL_RANKS || HOME.ranks) && ranks,
  return: noReturn ? "no" : HOME.return && "yes",
});

/** Another game or mode gets its own entry in the history, unless `replaces`. Another move does not. */
export function write(view, replaces) {
  const [shown, query] = [parse(location.search), `?${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`];
  const isNew = shown.game !== view.game || shown.mode !== view.mode;
  const change = () => history[isNew && !replaces ? "pushState" : "replaceState"](null, "", query);
  timer = clearTimeout(timer);
  if (query === location.search + location.hash) return;
  writes = writes.filter((time) => time > Date.now() - WINDOW);
  if (!isNew && writes.length >= QUICK_WRITES) return void (timer = setTimeout(change, DELAY));
  writes.push(Date.now());
  change();
}
