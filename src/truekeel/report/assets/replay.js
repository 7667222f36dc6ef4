// Plays a Replay of page.hpp.

import { colourOf } from "./plot.js";
import { add, facesOf, Painter, place, skin } from "./scene.js";

const atFrame = (list, frame) => list[Math.min(frame, list.length - 1)];

function groundFaces({ from, to, columns, z }) {
  const count = columns > 0 ? z.length / columns : 0;
  const between = (axis, i, n) => from[axis] + ((to[axis] - from[axis]) * i) / (n - 1);
  const rows = Array.from({ length: count }, (_, i) =>
    Array.from({ length: columns }, (_, j) => [
      between(0, j, columns),
      between(1, i, count),
      z[i * columns + j],
    ]),
  );
  return skin(rows).map((points) => ({ points, colour: "#ddd3bf" }));
}

// Without ground, a fixed grid under the start shows how the camera moves.
function grid(centre, view, zDown) {
  const step = 10 ** Math.round(Math.log10(view / 4));
  const at = (i, j) => add(centre, [i * step, j * step, (zDown ? view : -view) / 6]);
  const lines = [];
  for (let i = -12; i <= 12; i++) {
    for (let j = -12; j < 12; j++) lines.push([at(i, j), at(i, j + 1)], [at(j, i), at(j + 1, i)]);
  }
  return lines.map((points) => ({ points, colour: "#c3d6e4", width: 1 }));
}

function sceneOf(replay) {
  const bodies = replay.bodies.map(({ solids, poses }) => ({
    poses,
    faces: solids.flatMap((solid) =>
      facesOf(solid).map((points) => ({ points, colour: colourOf(solid.colour) })),
    ),
  }));
  const placed = (body, frame) =>
    body.faces.map((face) => ({
      ...face,
      points: face.points.map((point) => place(atFrame(body.poses, frame), point)),
    }));
  const segments = (line, frame) => {
    const points = atFrame(line.points, frame) ?? [];
    return points.slice(1).map((end, i) => ({
      points: [points[i], end],
      colour: colourOf(line.colour),
      width: line.width,
    }));
  };
  const target = (frame) => atFrame(bodies[0]?.poses ?? [], frame)?.[0] ?? [0, 0, 0];
  const ground = groundFaces(replay.ground);
  const floor = ground.length > 0 ? ground : grid(target(0), replay.view, replay.zDown);
  const scenery = bodies
    .filter((body) => body.poses.length === 1)
    .flatMap((body) => placed(body, 0));
  const moving = bodies.filter((body) => body.poses.length > 1);
  return {
    target,
    // Sorting by depth alone would let a large face hide a small one that lies on it.
    layers: (frame) => [
      floor,
      scenery,
      [
        ...moving.flatMap((body) => placed(body, frame)),
        ...replay.lines.flatMap((line) => segments(line, frame)),
      ],
    ],
  };
}

export function drawReplay(figure, replay) {
  figure.insertAdjacentHTML(
    "beforeend",
    `<canvas></canvas><div class="controls"><button type="button">Play</button>
     <input type="range" value="0" aria-label="Time"><output></output></div><small></small>`,
  );
  const [canvas, button, slider, clock, caption] = [
    "canvas",
    "button",
    "input",
    "output",
    "small",
  ].map((tag) => figure.querySelector(tag));
  canvas.style.background = replay.zDown ? "#e8f2f9" : "#eef2f6";
  slider.max = replay.times.length - 1;
  const scene = sceneOf(replay);
  const camera = { azimuth: -2.2, elevation: 0.35, width: replay.view };

  function show() {
    const frame = slider.valueAsNumber;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const painter = new Painter(canvas, camera, scene.target(frame), replay.zDown);
    for (const layer of scene.layers(frame)) painter.paint(layer);
    const time = replay.times[frame] ?? 0;
    clock.value = `${time.toFixed(2)} s`;
    const passed = replay.events
      .filter((event) => event.at <= time)
      .map((event) => `${event.at.toFixed(2)} s: ${event.label}`);
    caption.textContent =
      passed.slice(-3).join(" · ") || "Drag to orbit; scroll with Shift to zoom.";
  }

  let timer = 0;
  function pause() {
    clearInterval(timer);
    timer = 0;
    button.textContent = "Play";
  }
  function play() {
    if (slider.value === slider.max) slider.value = 0;
    const span = replay.times.at(-1) - replay.times[0];
    const framesPerMs = replay.times.length / (1000 * Math.min(span, 30));
    const [first, started] = [slider.valueAsNumber, performance.now()];
    button.textContent = "Pause";
    timer = setInterval(() => {
      slider.value = first + (performance.now() - started) * framesPerMs;
      show();
      if (slider.value === slider.max) pause();
    }, 30);
  }

  button.onclick = () => (timer ? pause() : play());
  slider.oninput = () => {
    pause();
    show();
  };
  canvas.onpointermove = (event) => {
    if (!event.buttons) return;
    camera.azimuth -= event.movementX / 150;
    camera.elevation = Math.max(-1.5, Math.min(1.5, camera.elevation + event.movementY / 150));
    show();
  };
  canvas.onwheel = (event) => {
    if (!event.shiftKey && !event.ctrlKey) return;
    event.preventDefault();
    camera.width *= Math.exp((event.deltaY || event.deltaX) / 500);
    show();
  };
  show();
  new ResizeObserver(show).observe(figure);
}
