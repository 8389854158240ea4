// A review or a watched game with no server, in a file or a notebook.

import { byId } from "./dom.js";
import { Review } from "./review.js";
import { Stage } from "./stage.js";
import { Table } from "./table.js";
import { Watch } from "./watch.js";

const content = JSON.parse(byId("content").textContent);
const table = new Table(byId("table"));
new { review: Review, watch: Watch }[document.body.dataset.panel](table, new Stage(table, () => {})).open(content);
