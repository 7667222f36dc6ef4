// Draws a Plot of page.hpp with Plotly.

const palette = [
  "#0b6fb8",
  "#e2711d",
  "#2a9d6f",
  "#c9383f",
  "#7d5bb5",
  "#8a6a45",
  "#d667a8",
  "#6b7785",
];

export const colourOf = (index) => palette[index % palette.length];

// Plotly reads tags in its labels.
const literal = (text) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function band(series, color) {
  const edge = {
    x: series.x,
    mode: "lines",
    line: { width: 0 },
    showlegend: false,
    hoverinfo: "skip",
  };
  return [
    { ...edge, y: series.low },
    { ...edge, y: series.high, fill: "tonexty", fillcolor: `${color}30` },
  ];
}

function traces(plot, series, position) {
  const color = colourOf(series.colour < 0 ? position : series.colour);
  const isLine = series.style === "line" || series.style === "dashed";
  const trace = {
    name: literal(series.name),
    showlegend: series.name !== "",
    mode: isLine ? "lines" : "markers",
    line: {
      color,
      width: plot.kind === "space" ? 4 : 1.5,
      dash: series.style === "dashed" ? "dash" : "solid",
    },
    marker: { color, size: plot.kind === "space" || series.x.length > 200 ? 4 : 8 },
  };
  if (plot.kind === "polar")
    return [{ ...trace, type: "scatterpolar", theta: series.x, r: series.y }];
  Object.assign(trace, { x: series.x, y: series.y });
  if (plot.kind === "space") return [{ ...trace, type: "scatter3d", z: series.z }];
  if (series.style === "bars") trace.type = "bar";
  if (series.low.length === 0) return [trace];
  if (isLine) return [...band(series, color), trace];
  trace.error_y = {
    array: series.high.map((high, i) => (high === null ? null : high - series.y[i])),
    arrayminus: series.low.map((low, i) => (low === null ? null : series.y[i] - low)),
    color: "#1c2733",
    thickness: 1,
  };
  return [trace];
}

function marks(list, along, across) {
  return list.map((mark, i) => ({
    type: mark.until > mark.at ? "rect" : "line",
    [`${along}0`]: mark.at,
    [`${along}1`]: Math.max(mark.at, mark.until),
    [`${across}ref`]: "paper",
    [`${across}0`]: 0,
    [`${across}1`]: 1,
    line: { color: "#c9383f", width: mark.until > mark.at ? 0 : 1, dash: "dot" },
    fillcolor: "#c9383f20",
    label: {
      // A crowd of labels would hide the data.
      text: i < 8 ? literal(mark.label) : "",
      textposition: mark.until > mark.at ? "top left" : "end",
      xanchor: mark.until > mark.at ? "left" : "right",
      yanchor: along === "x" ? "top" : "bottom",
      font: { size: 11, color: "#c9383f" },
    },
  }));
}

function layout(plot) {
  const axis = (label) => ({
    title: { text: literal(label), standoff: 8 },
    automargin: true,
    gridcolor: "#edf0f3",
    zerolinecolor: "#cfd6dd",
  });
  const [xaxis, yaxis, zaxis] = [plot.xLabel, plot.yLabel, plot.zLabel].map(axis);
  const common = {
    height: ["time", "chart"].includes(plot.kind) ? 300 : 430,
    margin: { l: 50, r: 10, t: 30, b: 40 },
    font: { family: "system-ui, sans-serif", size: 12 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
  };
  if (plot.kind === "polar") {
    const angularaxis = { direction: "clockwise", rotation: 90 };
    return {
      ...common,
      margin: { l: 30, r: 30, t: 60, b: 30 },
      polar: { angularaxis, radialaxis: { title: yaxis.title } },
    };
  }
  if (plot.kind === "space") {
    // Reversing y along with z keeps the frame right-handed.
    if (plot.downward) yaxis.autorange = zaxis.autorange = "reversed";
    const camera = { eye: { x: -1.5, y: -1.7, z: 0.9 } };
    return {
      ...common,
      margin: { l: 0, r: 0, t: 30, b: 0 },
      scene: { xaxis, yaxis, zaxis, camera, aspectmode: "data" },
    };
  }
  if (plot.downward) yaxis.autorange = "reversed";
  if (plot.logX) xaxis.type = "log";
  if (plot.logY) yaxis.type = "log";
  if (plot.kind === "map") yaxis.scaleanchor = "x";
  if (plot.kind === "time") xaxis.exponentformat = "none";
  if (plot.categories.length > 0) {
    Object.assign(xaxis, {
      tickvals: [...plot.categories.keys()],
      ticktext: plot.categories.map(literal),
      zeroline: false,
    });
  }
  return {
    ...common,
    xaxis,
    yaxis,
    shapes: [...marks(plot.xMarks, "x", "y"), ...marks(plot.yMarks, "y", "x")],
  };
}

// `linked` collects the time plots that zoom together.
export async function drawPlot(figure, plot, linked) {
  const area = figure.appendChild(document.createElement("div"));
  const data = plot.series.flatMap((series, position) => traces(plot, series, position));
  await Plotly.newPlot(area, data, layout(plot), {
    responsive: true,
    displaylogo: false,
    showSendToCloud: false,
  });
  if (plot.kind !== "time") return;
  linked.push(area);
  area.on("plotly_relayout", (change) => {
    if (!Object.keys(change).some((key) => key.startsWith("xaxis."))) return;
    const { autorange, range } = area.layout.xaxis;
    const view = autorange ? { "xaxis.autorange": true } : { "xaxis.range": [...range] };
    // Unlike relayout, update raises no relayout event.
    for (const other of linked) if (other !== area) Plotly.update(other, {}, view);
  });
}
