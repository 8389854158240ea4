// What an agent made of a position: its candidate plans, its chance of winning and its work.

import { percent, shortPlan, withoutColumn } from "./cards.js";
import { make } from "./dom.js";

const count = (number) => number.toLocaleString("en");
// For each figure of a candidate: its heading, what that means, and how it is written.
const FIGURES = {
  preference: ["Prefers", "How much of the agent's preference goes to this plan", percent],
  win_chance: ["Wins", "The agent's estimate of winning after this plan", percent],
  exact: ["Exact", "The exact chance of winning after this plan, with optimal play from then on", percent],
  simulations: ["Tries", "The simulations that the search spent on this plan", count],
};

function candidateTable({ candidates, work }, classOf, point) {
  const figures = Object.entries(FIGURES).filter(([name]) => candidates.some((candidate) => candidate[name] !== null));
  const headings = figures.map(([, [heading, title]]) => make("th", { title }, heading));
  const rows = candidates.map((candidate, rank) => {
    const cells = figures.map(([name, [, , write]]) => make("td", {}, candidate[name] === null ? "–" : write(candidate[name])));
    const show = () => point(candidate.moves, classOf(rank));
    const properties = { className: classOf(rank), tabIndex: 0, onpointerenter: show, onfocus: show };
    const row = make("tr", properties, make("td", {}, shortPlan(candidate.moves)), ...cells);
    row.style.setProperty("--share", `${100 * (candidate.preference ?? 0)}%`);
    return row;
  });
  const counts = Object.entries(work).map(([name, number]) => `${name} ${count(number)}`);
  const title = counts.length ? `Its work: ${counts.join(", ")}` : "Its plans";
  return make("table", {}, make("thead", {}, make("tr", {}, make("th", { title }, title), ...headings)), make("tbody", {}, ...rows));
}

/** Returns the step at which the agent chose the plan that it is following. In mid-plan it names only the rest of that. */
function decidedAt({ thoughts }, step) {
  const [before, now] = [thoughts[step - 1], thoughts[step]];
  const rest = now?.candidates.length === 1 && `${[withoutColumn(before?.move ?? ""), ...now.candidates[0].moves]}`;
  return rest && before?.candidates.some(({ moves }) => `${moves}` === rest) ? decidedAt({ thoughts }, step - 1) : step;
}

function deed({ name, moves, thoughts, ending, fault, from }, step) {
  if (step < from) return `Played before ${name} had the game: ${shortPlan([moves[step]])}.`;
  if (step < moves.length) {
    const chance = thoughts[step]?.win_chance ?? null;
    return `${name} plays ${shortPlan([moves[step]])}${chance === null ? "" : `. Its chance: ${percent(chance)}`}.`;
  }
  return ending ? `${name}: ${ending}.` : fault ? `${name} has stopped.` : `${name} is thinking…`;
}

/** `classOf(rank)` returns a candidate's colour, and `point(moves, className)` is told of the one that is looked at. */
export function opinion(line, step, classOf, point) {
  const [thought, start] = [line.thoughts[step], decidedAt(line, step)];
  const [decision, { value }, { cost } = {}] = [line.thoughts[start], ...line.positions.slice(step)];
  const isOver = step === line.moves.length && (line.ending || line.fault);
  const asides = [
    thought && withoutColumn(thought.move) !== withoutColumn(line.moves[step]) && `Asked again now, it would play ${shortPlan([thought.move])}.`,
    cost >= 0 && `Optimal play wins ${percent(value)}. This move ${cost ? `gives up ${(100 * cost).toFixed(1)} points` : "is optimal"}.`,
    start < step && `This is move ${step - start + 1} of the plan that it chose at move ${start + 1}:`,
  ];
  return make(
    "div",
    { className: "opinion" },
    make("p", { className: `deed ${classOf(0)}${isOver ? " ending" : ""}` }, deed(line, step)),
    ...asides.filter(Boolean).map((text) => make("p", { className: "aside" }, text)),
    decision?.candidates.length ? candidateTable(decision, classOf, start < step ? () => {} : point) : "",
  );
}
