// Questions to the server, which has the rules.

import { FULL_RANKS } from "./deals.js";

const SLOW = 2500; // milliseconds after which the player is told that a move is waiting
const PULSE = 3000; // milliseconds between two looks at whether the server is still there
const FOR_EVER = 2 ** 31 - 1; // an agent has a limit of its own, which the user sets
const PATIENCE = { position: 15_000, hint: FOR_EVER, thoughts: FOR_EVER, other: 150_000 }; // the server gives up sooner
const { command, agent, miniAgent } = document.body.dataset;
const NO_ANSWER = `The server does not answer. Start yukon ${command} again, and then go on here.`;

/** Returns the name of the agent that gives the hints in a game, and plays in it. */
export const ownAgent = ({ ranks }) => (ranks === FULL_RANKS ? agent : miniAgent);
export const seesAll = (name) => /^solver([@,]|$)/.test(name);

/** Whether an error of `ask` means that the rules refuse the game. Its `move` is then the first impossible one, if any. */
export const isRefusal = ({ status }) => status === 400 || status === 413;
export const isUnanswered = ({ message }) => message === NO_ANSWER;

const overdue = new Set();
let wasAnswered = true;
let onWait = () => {};

function report(answered = wasAnswered) {
  const isBack = answered && !wasAnswered;
  wasAnswered = answered;
  onWait(answered ? overdue.size > 0 && "Waiting for the server to answer…" : NO_ANSWER, isBack);
}

/** `listener` gets the words for a slow or missing server, if any, and whether it has just come back. */
export function watchServer(listener) {
  onWait = listener;
  let [looks, lastHeard] = [0, 0];
  setInterval(async () => {
    if (document.hidden) return;
    const look = ++looks;
    const answered = await fetch("api/alive").then(() => true, () => false);
    if (look < lastHeard) return; // a later look knows better
    lastHeard = look;
    report(answered);
  }, PULSE);
}

/** Whether a move could be played now, for all that is known. */
export const serverAnswers = () => wasAnswered && !overdue.size;

/** Returns what the server needs to know of a game. */
export function about({ deal, ranks, board, named, turned, moves, noReturn }) {
  return { ...(board === null ? { deal, ranks } : { board, named, turned }), moves, foundation_return: !noReturn };
}

export const samePlay = (one, other) => JSON.stringify(about(one)) === JSON.stringify(about(other));

/** Every answer is one or more lines of JSON. All but the last report progress. */
async function lastLine(response, onProgress) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [text, last] = ["", null];
  for (let part; !(part = await reader.read()).done; ) {
    const lines = (text + part.value).split("\n");
    text = lines.pop();
    if (lines.length) last = JSON.parse(lines.at(-1));
    if (last?.total) onProgress(last.done / last.total);
  }
  return last?.total ? null : last;
}

/** Once `signal` is aborted it throws an AbortError, even if the answer has come, and the server stops its work. */
export async function ask(question, body, signal, onProgress) {
  signal?.throwIfAborted();
  const request = new AbortController();
  const abort = () => request.abort();
  const timers = [setTimeout(abort, PATIENCE[question] ?? PATIENCE.other)];
  if (question === "position") timers.push(setTimeout(() => overdue.add(request) && report(), SLOW));
  signal?.addEventListener("abort", abort);
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body), signal: request.signal };
  const response = await fetch(`api/${question}`, options).catch(() => null);
  const answer = response && (await lastLine(response, onProgress).catch(() => null));
  timers.forEach((timer) => clearTimeout(timer));
  signal?.removeEventListener("abort", abort);
  overdue.delete(request);
  report(request.signal.aborted ? wasAnswered : Boolean(answer));
  signal?.throwIfAborted();
  if (!answer) throw new Error(request.signal.aborted ? "The server took too long to answer. Try again." : NO_ANSWER);
  if (answer.error) throw Object.assign(new Error(answer.error), { status: response.status, move: answer.move });
  return answer;
}
