// Questions to the server, which has the rules.

const SLOW = 2500; // milliseconds after which the player is told that a move is waiting
const PATIENCE = { position: 15_000, other: 150_000 }; // milliseconds; the server gives up sooner
const NO_ANSWER = "The server does not answer. Start yukon play again: your game is kept.";

/** `move` is the number of the first move that the rules refuse, if that is the cause. */
export class Refusal extends Error {
  constructor({ error, move }) {
    super(error);
    this.move = move;
  }
}

const overdue = new Set();
let onWait = () => {};

/** `listener` hears whether any position is overdue, whenever that may have changed. */
export function watchWaits(listener) {
  onWait = listener;
}

/** What the server needs to know of a game. */
export const about = ({ deal, board, turned, moves }) => (board === null ? { deal, moves } : { board, turned, moves });
export const samePlay = (one, other) => JSON.stringify(about(one)) === JSON.stringify(about(other));

/** An answer is lines of JSON. All but the last tell of progress. */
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
  if (question === "position") timers.push(setTimeout(() => onWait(overdue.add(request).size > 0), SLOW));
  signal?.addEventListener("abort", abort);
  let response, answer;
  try {
    response = await fetch(`api/${question}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: request.signal,
    });
    answer = await (response.headers.get("Content-Type").includes("ndjson") ? lastLine(response, onProgress) : response.json());
  } catch {
    answer = null;
  }
  timers.forEach((timer) => clearTimeout(timer));
  signal?.removeEventListener("abort", abort);
  if (overdue.delete(request)) onWait(overdue.size > 0);
  signal?.throwIfAborted();
  if (!answer) throw new Error(NO_ANSWER);
  if (!answer.error) return answer;
  throw [400, 413].includes(response.status) ? new Refusal(answer) : new Error(answer.error);
}
