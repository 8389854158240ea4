// Questions to the server, which has the rules.

const SLOW = 2500; // milliseconds after which the player is told of the wait
const PATIENCE = { position: 15_000, hint: 60_000, winnable: 120_000 }; // milliseconds
const NO_ANSWER = "The server does not answer. Start yukon play again: your game is kept.";

export class Refusal extends Error {}

const overdue = new Set();
let onWait = () => {};

/** `listener` hears whether any answer is overdue, whenever that may have changed. */
export function watchWaits(listener) {
  onWait = listener;
}

/** Once `signal` is aborted it throws an AbortError, even if the answer has come. */
export async function ask(question, { deal, moves }, signal) {
  const request = new AbortController();
  const abort = () => request.abort();
  const timers = [setTimeout(() => onWait(overdue.add(request).size > 0), SLOW), setTimeout(abort, PATIENCE[question])];
  signal?.addEventListener("abort", abort);
  let response, answer;
  try {
    response = await fetch(`api/${question}`, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ deal, moves }),
      signal: request.signal,
    });
    answer = await response.json();
  } catch {
    answer = null;
  }
  timers.forEach((timer) => clearTimeout(timer));
  signal?.removeEventListener("abort", abort);
  if (overdue.delete(request)) onWait(overdue.size > 0);
  signal?.throwIfAborted();
  if (!answer) throw new Error(NO_ANSWER);
  if (response.ok) return answer;
  throw [400, 413].includes(response.status) ? new Refusal(answer.error) : new Error(answer.error);
}
