// Draws the figures from the top down, yielding after each so that the first screen shows at once.

import { drawPlot } from "./plot.js";
import { drawReplay } from "./replay.js";

let linked = [];
for (const block of document.querySelectorAll("h2, figure")) {
  if (block.tagName === "H2") {
    linked = [];
    continue;
  }
  const data = JSON.parse(block.querySelector("script").textContent);
  await (block.className === "plot" ? drawPlot : drawReplay)(block, data, linked);
  await new Promise((resolve) => setTimeout(resolve));
}
document.body.dataset.drawn = "true";
