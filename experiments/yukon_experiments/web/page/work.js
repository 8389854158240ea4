// Questions that take the server a while. The notice tells of them and can cancel them, and the table stays playable.

import { ask } from "./api.js";
import { percent } from "./cards.js";
import { showWork } from "./notice.js";

const QUICK = 400; // milliseconds; an answer that comes sooner needs no notice
const running = new Map(); // by question: its controller, and its text once that shows

export const cancel = (question) => running.get(question)?.controller.abort();

function draw() {
  const shown = [...running.values()].filter(({ text }) => text);
  const cancelAll = () => shown.forEach(({ controller }) => controller.abort());
  const lines = shown.map(({ text, share }) => (share ? `${text} ${percent(share)}` : text));
  showWork(lines.join("\n"), { Cancel: cancelAll });
}

/** Asking a question again cancels its last asking, which then throws an AbortError. */
export async function work(question, body, text) {
  cancel(question);
  const job = { controller: new AbortController() };
  const tell = (news) => {
    Object.assign(job, news);
    draw();
  };
  running.set(question, job);
  const timer = setTimeout(tell, QUICK, { text });
  try {
    return await ask(question, body, job.controller.signal, (share) => tell({ share }));
  } finally {
    clearTimeout(timer);
    if (running.get(question) === job) running.delete(question);
    draw();
  }
}
