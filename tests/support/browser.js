// Appended to a report by the browser test: uses the page as a reader would, and prints what it saw.

const errors = [];
addEventListener("error", (event) => errors.push(event.message));
addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));

function replayMoves(figure) {
  const [canvas, slider] = [figure.querySelector("canvas"), figure.querySelector("input")];
  const before = canvas.toDataURL();
  slider.value = Math.round(slider.max / 2);
  slider.dispatchEvent(new Event("input"));
  return canvas.toDataURL() !== before;
}

async function look() {
  while (!document.body.dataset.drawn && errors.length === 0) {
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  const plots = [...document.querySelectorAll(".js-plotly-plot")];
  const timed = plots.filter((plot) => plot.layout.xaxis?.title?.text === "Time (s)");
  if (timed.length > 0) await Plotly.relayout(timed[0], { "xaxis.range": [1, 2] });
  await new Promise((resolve) => setTimeout(resolve, 200));
  const seen = {
    errors,
    title: document.querySelector("h1").textContent,
    figures: document.querySelectorAll("figure.plot").length,
    plots: plots.length,
    zoomed: timed.filter((plot) => plot.layout.xaxis.range[1] === 2).length,
    replaysMove: [...document.querySelectorAll("figure.replay")].map(replayMoves),
    fetched: performance.getEntriesByType("resource").map((entry) => entry.name),
    injected: document.querySelectorAll("img, a[href*='injected']").length,
  };
  document.documentElement.textContent = JSON.stringify(seen);
}

look();
