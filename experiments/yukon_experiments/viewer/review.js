// The script of review.html.jinja, which defines `review`. Step n shows the table after n moves, and the next move.
const { names, views, moves, chances, percents, fatal, moments } = review;
const byId = (id) => document.getElementById(id);
const SUITS = "♣♦♥♠", SIGNS = { mistake: "●", unlucky: "▼", lucky: "▲", fatal: "✕" };
const CARD = { width: 64, height: 86, pitch: 72, margin: 12, top: 112, strip: 26, downStrip: 9 };
const GRAPH = { left: 40, right: 12, top: 22, bottom: 22, snap: 8 };
let step = 0;

function shape(parent, tag, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
}

function line(tag, lead, kind, text) {
  const element = document.createElement(tag);
  element.append(Object.assign(document.createElement("b"), { textContent: lead, className: kind }), ` ${text}`);
  return element;
}

const left = (column) => CARD.margin + column * CARD.pitch;
const longest = (view) => Math.max(...view.columns.map((cards, n) => view.down[n] * CARD.downStrip + cards.length * CARD.strip));

function drawCard(x, y, card) {
  const frame = { x, y, width: CARD.width, height: CARD.height, rx: 6 };
  if (card === "place") return shape(byId("table"), "rect", { ...frame, fill: "#0003", stroke: "#fff5" });
  if (card === "down") return shape(byId("table"), "rect", { ...frame, fill: "#26488c", stroke: "#e1e6f0" });
  const suit = `${SUITS[card % 4]}\ufe0e`, fill = "DH".includes(names[card][1]) ? "#c41824" : "#181a20";
  shape(byId("table"), "rect", { ...frame, fill: "#fdfcf7", stroke: "#787c78" });
  shape(byId("table"), "text", { x: x + 5, y: y + 21, fill }, names[card][0].replace("T", "10"));
  shape(byId("table"), "text", { x: x + CARD.width - 4, y: y + 21, fill, "text-anchor": "end" }, suit);
  shape(byId("table"), "text", { x: x + CARD.width / 2, y: y + 68, fill, "text-anchor": "middle", "font-size": 40 }, suit);
}

/** Draws a view, and gives the place of each card and of each target of a move. */
function drawTable(view) {
  const places = {};
  byId("table").replaceChildren();
  byId("table").setAttribute("viewBox", `0 0 ${left(7) + 4} ${CARD.top + CARD.height + Math.max(longest(view), 8 * CARD.strip)}`);
  view.home.forEach((height, suit) => {
    const place = (places[`F${"CDHS"[suit]}`] = [left(3 + suit), CARD.margin]);
    drawCard(...place, height ? 4 * height + suit - 4 : "place");
    const middle = { x: place[0] + CARD.width / 2, y: CARD.margin + 56, "text-anchor": "middle", "font-size": 40 };
    if (!height) shape(byId("table"), "text", { ...middle, fill: "#fff4" }, `${SUITS[suit]}\ufe0e`);
    for (let rank = 0; rank < height; rank++) places[names[4 * rank + suit]] = place;
  });
  view.columns.forEach((cards, column) => {
    const x = left(column), top = CARD.top + view.down[column] * CARD.downStrip;
    drawCard(x, CARD.top, "place");
    for (let depth = 0; depth < view.down[column]; depth++) drawCard(x, CARD.top + depth * CARD.downStrip, "down");
    cards.forEach((card, depth) => drawCard(...(places[names[card]] = [x, top + depth * CARD.strip]), card));
    if (!cards.length) places.E ??= [x, top];
    places[`E${column + 1}`] = [x, top];
  });
  return places;
}

function drawPlan(plan, places, kind) {
  const ink = { class: kind, style: "stroke: var(--glow)", fill: "none", "stroke-width": 4, "stroke-linecap": "round" };
  const now = { ...places }; // a later move may land on a card that an earlier one has moved
  plan.forEach((move, index) => {
    const [card, target] = move.split(">"), [x, y] = places[card], end = now[target === "F" ? `F${card[1]}` : target];
    if (end) now[card] = [end[0], end[1] + CARD.strip * names.includes(target)];
    const inset = kind === "better" ? -4 : 0; // both plans may move one card
    shape(byId("table"), "rect", { ...ink, x: x + inset, y: y + inset, width: CARD.width - 2 * inset, height: CARD.strip - 2 * inset, rx: 6 });
    if ((index && index < plan.length - 1) || !end) return; // arrows for the first move and the last
    const [fromX, fromY, toX, toY] = [x + CARD.width * 0.58, y + CARD.strip / 2, end[0] + CARD.width / 2, end[1] + CARD.strip / 2];
    const barb = (turn) => {
      const angle = Math.atan2(fromY - toY, fromX - toX) + turn;
      return `M${toX} ${toY}l${18 * Math.cos(angle)} ${18 * Math.sin(angle)}`;
    };
    shape(byId("table"), "path", { ...ink, d: `M${fromX} ${fromY}L${toX} ${toY}${barb(0.45)}${barb(-0.45)}` });
  });
}

const graphX = (number) => GRAPH.left + ((byId("graph").clientWidth - GRAPH.left - GRAPH.right) * number) / Math.max(moves.length, 1);

function drawGraph() {
  const graph = byId("graph"), floor = graph.clientHeight - GRAPH.bottom, y = (chance) => floor - (floor - GRAPH.top) * chance;
  graph.replaceChildren();
  for (const chance of [0, 0.25, 0.5, 0.75, 1]) {
    shape(graph, "path", { d: `M${graphX(0)} ${y(chance)}H${graph.clientWidth - GRAPH.right}`, stroke: "#d5dbd7" });
    shape(graph, "text", { x: GRAPH.left - 6, y: y(chance) + 4, "text-anchor": "end" }, `${100 * chance}%`);
  }
  const every = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000].find((gap) => moves.length <= 8 * gap);
  for (let number = 0; number <= moves.length; number += every) {
    shape(graph, "text", { x: graphX(number), y: floor + 18, "text-anchor": "middle" }, number);
  }
  shape(graph, "text", { x: GRAPH.left, y: 11 }, "Chance of winning, by move");
  const points = chances.map((chance, number) => `${graphX(number)},${y(chance)}`).join(" ");
  const width = Math.max(3, graphX(Math.min(step + 1, moves.length)) - graphX(step));
  shape(graph, "polygon", { points: `${graphX(0)},${floor} ${points} ${graphX(moves.length)},${floor}`, fill: "#14703c18" });
  shape(graph, "rect", { x: graphX(step), y: GRAPH.top, width, height: floor - GRAPH.top, fill: "#ffa02e55" });
  shape(graph, "polyline", { points, fill: "none", stroke: "#1c2420", "stroke-width": 2, "stroke-linejoin": "round" });
  moves.forEach((move, index) => {
    const at = { x: graphX(index + 1), y: y(move.win_chance) + 5, "text-anchor": "middle", "font-size": 15, style: "fill: var(--ink)" };
    if (move.kind) shape(graph, "text", { ...at, class: move.kind }, SIGNS[move.kind]);
    if (index + 1 === fatal) shape(graph, "text", { ...at, y: at.y - 16, class: "fatal", "font-weight": 700 }, SIGNS.fatal);
  });
}

function describe(move) {
  if (!move) return [line("p", "The end.", "", `The chance of winning is ${percents[step]}.`)];
  const verdict = step + 1 === fatal ? "This lost the game, as the solver proves." : "";
  return [
    line("p", `Move ${step + 1}: ${move.move}.`, "played", move.words),
    line("p", `${percents[step]} to ${percents[step + 1]}.`, move.kind ?? "", `${move.remark} ${verdict}`),
    ...(move.better.length && move.cost > 0.005 ? [line("p", "Instead:", "better", move.advice)] : []),
  ];
}

function show(wanted) {
  step = Math.max(0, Math.min(wanted, moves.length));
  const move = moves[step], places = drawTable(views[step]);
  if (move?.cost > 0.005) drawPlan(move.better, places, "better");
  if (move) drawPlan([move.move], places, "played");
  drawGraph();
  byId("move").replaceChildren(...describe(move));
  moments.forEach((number, index) => byId("moments").children[index].toggleAttribute("aria-current", number === step + 1));
}

function pointAt(event) {
  if (!event.buttons) return;
  const x = event.clientX - byId("graph").getBoundingClientRect().left;
  const marked = moves.map((_, index) => index).filter((index) => moves[index].kind || index + 1 === fatal);
  const distance = (index) => Math.abs(graphX(index + 1) - x);
  const [nearest] = marked.filter((index) => event.type === "pointerdown" && distance(index) < GRAPH.snap).sort((a, b) => distance(a) - distance(b));
  show(nearest ?? Math.floor((x - graphX(0)) / (graphX(1) - graphX(0))));
}

for (const number of moments) {
  const move = moves[number - 1], kind = number === fatal ? "fatal" : move.kind;
  const button = line("button", `${SIGNS[kind]} ${number}. ${move.move}`, kind, `${number === fatal ? "Lost the game. " : ""}${move.remark}`);
  byId("moments").appendChild(button).onclick = () => show(number - 1);
}
const jumps = { first: () => 0, back: () => step - 1, next: () => step + 1, last: () => moves.length };
for (const [id, jump] of Object.entries(jumps)) byId(id).onclick = () => show(jump());
byId("graph").onpointerdown = byId("graph").onpointermove = pointAt;
addEventListener("resize", drawGraph);
addEventListener("keydown", (event) => {
  const jump = { ArrowLeft: jumps.back, ArrowRight: jumps.next }[event.key];
  if (jump && !event.altKey && !event.metaKey) show(jump());
});
show((fatal ?? moments[0] ?? 1) - 1);
