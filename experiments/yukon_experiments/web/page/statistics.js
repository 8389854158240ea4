// The statistics, which are derived from one small result per game and from an opening balance per kind of game.
//
// A result says when its game was `begun` and last `moved` in, and how it stands. The balance holds the totals of storage
// formats 1 to 3: `played` and `won` by browser, and the streaks. Of a game from that time, `inBalance` says how much
// the balance has counted already: 1 for its start, and 2 for its win as well.

import { FULL_RANKS, GRADES, MINI_RANKS } from "./deals.js";
import { byId, make } from "./dom.js";
import { resultId } from "./saved.js";
import { load, loadAll, remove, save } from "./storage.js";

export const KEYS = /^(result|balance)\//;
const MINI_KINDS = MINI_RANKS.map((ranks) => `${ranks} ranks`);
const BESTS = { bestSeconds: "best time", fewestMoves: "fewest moves" };

const sum = (counts) => Object.values(counts).reduce((total, count) => total + count, 0);
const least = (one, other) => (one === null || other === null ? (one ?? other) : Math.min(one, other));
const bestsOf = (one, other) => Object.fromEntries(Object.keys(BESTS).map((name) => [name, least(one[name], other[name])]));

export function clockText(seconds) {
  const whole = Math.floor(seconds);
  const pad = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  return `${hours ? `${hours}:${pad(minutes)}` : minutes}:${pad(whole % 60)}`;
}

/** Returns the kind of game under which a record counts, or null if it is outside the statistics. */
export const kindOf = ({ grade, board, practice, ranks }) => (board || practice ? null : ranks === FULL_RANKS ? (grade ?? "any") : `${ranks} ranks`);

// Neither the order nor the repetition of these two merges matters, so a file can be imported any number of times.
/** The first win stands. Without a win, the latest state does. */
export function mergeResults(one, other) {
  const order = other.won - one.won || (one.won ? one.moved - other.moved : other.moved - one.moved) || other.decided - one.decided;
  const standing = one.kind && order <= 0 ? one : other;
  return { ...standing, begun: least(one.begun, other.begun), inBalance: Math.max(one.inBalance, other.inBalance) };
}

/** Each browser's counts only grow. The streaks are those of the longer history. */
export function mergeBalances(one, other) {
  const larger = (ours, theirs) => ({ ...theirs, ...Object.fromEntries(Object.entries(ours).filter(([name, count]) => !(count < theirs[name]))) });
  const longer = (one.size - other.size || other.streak - one.streak) >= 0 ? one : other;
  const longestStreak = Math.max(one.longestStreak, other.longestStreak);
  return { ...longer, played: larger(one.played, other.played), won: larger(one.won, other.won), longestStreak, ...bestsOf(one, other) };
}

/** Returns the results of one kind in the order of their first moves. A game is `left` once a later one has a newer move. */
function resultsOf(kind) {
  const results = Object.entries(loadAll(/^result\//)).map(([key, result]) => ({ ...result, id: key.slice("result/".length) }));
  const ordered = results.filter((result) => result.kind === kind && result.inBalance < 2).sort((one, other) => one.begun - other.begun);
  ordered.reduceRight((latest, result) => {
    result.left = latest > result.moved;
    return Math.max(latest, result.moved);
  }, 0);
  return ordered;
}

/** Returns the id of an unwon game that would end the streak at the first move of this one. */
export const atStake = (record) => resultsOf(kindOf(record)).findLast(({ won, left, moved, inBalance }) => !won && !left && (moved || !inBalance))?.id;

function figuresOf(kind) {
  const balance = load(`balance/${kind}`);
  const byAgent = kind === "any" ? sum(load("balance/agent").won) : 0;
  const figures = { ...balance, played: sum(balance.played), won: sum(balance.won), streak: 0, byAgent };
  const extendStreak = (wins) => {
    figures.streak += wins;
    figures.longestStreak = Math.max(figures.longestStreak, figures.streak);
  };
  const count = (result) => {
    const won = result.won || (result.decided && result.left);
    if (!result.inBalance) figures.played++;
    if (won && result.byAgent) {
      figures.played--;
      figures.byAgent++;
    } else if (won) {
      figures.won++;
      extendStreak(1);
      Object.assign(figures, bestsOf(figures, result));
    } else if (result.left) {
      figures.streak = 0;
    }
  };
  // The balance knows which games ended its streaks. If the player goes on in one, the streaks around it join up.
  const results = new Map(resultsOf(kind).map((result) => [result.id, result]));
  for (const { by, length } of balance.ended) {
    extendStreak(length);
    if (results.get(by)?.moved) count(results.get(by));
    else figures.streak = 0;
    results.delete(by);
  }
  extendStreak(balance.streak);
  results.forEach(count);
  return { ...figures, played: Math.max(figures.played, figures.won) };
}

/** Updates the result of a game on the table, and returns the names of the personal bests that it has set. */
export function noteResult(record, hasMoved) {
  const { touched, won, decided, helped, seconds, moves } = record;
  const [kind, key, byAgent] = [kindOf(record), `result/${resultId(record)}`, record.agentFrom !== null];
  if (!kind || !record.counted || !(hasMoved || load(key).kind)) return [];
  const competes = won && !helped && !byAgent;
  const before = competes && figuresOf(kind);
  const bests = { bestSeconds: competes ? Math.floor(seconds) : null, fewestMoves: competes ? moves.length : null };
  save(key, mergeResults(load(key), { kind, begun: touched, moved: hasMoved ? touched : load(key).moved, won, decided, byAgent, inBalance: 0, ...bests }));
  const after = competes && figuresOf(kind);
  return Object.keys(BESTS).flatMap((name) => (before[name] === after[name] ? [] : [BESTS[name]]));
}

export const reset = () => Object.keys(loadAll(KEYS)).forEach(remove);

function rowsOf(kind) {
  const { played, won, streak, longestStreak, bestSeconds, fewestMoves, byAgent } = figuresOf(kind);
  return {
    Played: played,
    Won: played ? `${won} (${Math.round((100 * won) / played)}%)` : won,
    "Best time": bestSeconds === null ? "–" : clockText(bestSeconds),
    "Fewest moves": fewestMoves ?? "–",
    Streak: streak,
    "Longest streak": longestStreak,
    "Won by the agent": byAgent,
  };
}

export function draw() {
  byId("statistics").replaceChildren(...Object.entries(rowsOf("any")).flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
  const row = (name, tag, cells) => make("tr", {}, make("th", {}, name), ...cells.map((cell) => make(tag, {}, cell)));
  for (const [id, kinds] of [["graded-statistics", GRADES], ["mini-statistics", MINI_KINDS]]) {
    const columns = kinds.map(rowsOf);
    byId(id).replaceChildren(row("", "th", kinds), ...Object.keys(columns[0]).map((name) => row(name, "td", columns.map((rows) => rows[name]))));
    byId(id).parentElement.hidden = !columns.some((rows) => rows.Played || rows["Won by the agent"]);
  }
}
