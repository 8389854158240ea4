// Questions to the server, which has the rules.

export class Refusal extends Error {}

export async function ask(question, { deal, moves }) {
  const response = await fetch(`api/${question}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ deal, moves }),
  }).catch(() => {
    throw new Error("The server does not answer. Start yukon play again: your game is kept.");
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (response.ok) return answer;
  throw [400, 413].includes(response.status) ? new Refusal(answer.error) : new Error(answer.error);
}
