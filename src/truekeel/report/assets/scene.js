// A small 3-D painter on a 2-D canvas, so that replays also work without WebGL.

export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];
const minus = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
const times = (a, k) => [a[0] * k, a[1] * k, a[2] * k];
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

export function place([position, [w, ...axis]], point) {
  const twice = times(cross(axis, point), 2);
  return add(add(position, point), add(times(twice, w), cross(axis, twice)));
}

// Quadrilaterals between neighbouring rows of points.
export function skin(rows) {
  return rows
    .slice(1)
    .flatMap((row, i) =>
      row.slice(1).map((point, j) => [rows[i][j], rows[i][j + 1], point, row[j]]),
    );
}

// Each shape is a profile of (radius, height) turned about z.
const profiles = {
  box: {
    sides: 4,
    rings: [
      [Math.SQRT2, -1],
      [Math.SQRT2, 1],
    ],
  },
  cylinder: {
    sides: 12,
    rings: [
      [1, -1],
      [1, 1],
    ],
  },
  sphere: {
    sides: 8,
    rings: [
      [0.4, -0.95],
      [0.92, -0.4],
      [0.92, 0.4],
      [0.4, 0.95],
    ],
  },
};

export function facesOf({ shape, halfSize, offset }) {
  const { sides, rings } = profiles[shape];
  const rows = rings.map(([radius, height]) =>
    Array.from({ length: sides + 1 }, (_, i) => {
      const angle = (2 * Math.PI * (i + 0.5)) / sides;
      return place(offset, [
        halfSize[0] * radius * Math.cos(angle),
        halfSize[1] * radius * Math.sin(angle),
        halfSize[2] * height,
      ]);
    }),
  );
  return [...skin(rows), rows[0].slice(1), rows.at(-1).slice(1)];
}

function shaded(colour, brightness) {
  const channels = [1, 3, 5].map(
    (at) => Number.parseInt(colour.slice(at, at + 2), 16) * brightness,
  );
  return `rgb(${channels.join(" ")})`;
}

export class Painter {
  constructor(canvas, { azimuth, elevation, width }, target, zDown) {
    this.context = canvas.getContext("2d");
    this.size = [canvas.width, canvas.height];
    this.target = target;
    this.distance = 2 * width;
    this.focal = 2 * canvas.width;
    const vertical = [0, 0, zDown ? -1 : 1];
    const level = [Math.cos(azimuth), Math.sin(azimuth) * vertical[2], 0];
    this.back = add(times(level, Math.cos(elevation)), times(vertical, Math.sin(elevation)));
    this.right = cross(vertical, level);
    this.up = cross(this.back, this.right);
    this.light = add(times(vertical, 0.8), add(times(level, 0.5), times(this.right, 0.33)));
  }

  project(point) {
    const offset = minus(point, this.target);
    const depth = this.distance - dot(offset, this.back);
    const scale = this.focal / depth;
    return [
      this.size[0] / 2 + scale * dot(offset, this.right),
      this.size[1] / 2 - scale * dot(offset, this.up),
      depth,
    ];
  }

  // Items are {points, colour} faces, or lines if they have a width. The farthest is drawn first.
  paint(items) {
    const seen = items
      .map((item) => ({ ...item, corners: item.points.map((point) => this.project(point)) }))
      .filter(({ corners }) => corners.every((corner) => corner[2] > 0.02 * this.distance));
    for (const item of seen)
      item.depth = item.corners.reduce((sum, corner) => sum + corner[2], 0) / item.corners.length;
    for (const item of seen.sort((a, b) => b.depth - a.depth)) this.draw(item);
  }

  draw({ points, corners, colour, width }) {
    const { context } = this;
    context.beginPath();
    for (const [x, y] of corners) context.lineTo(x, y);
    context.lineWidth = (width ?? 0.6) * devicePixelRatio;
    context.lineJoin = context.lineCap = "round";
    context.strokeStyle = colour;
    if (width === undefined) {
      const normal = cross(minus(points[2], points[0]), minus(points[3], points[1]));
      const brightness =
        0.55 + (0.5 * Math.abs(dot(normal, this.light))) / (Math.hypot(...normal) || 1);
      context.fillStyle = shaded(colour, brightness);
      context.strokeStyle = shaded(colour, 0.9 * brightness);
      context.closePath();
      context.fill();
    }
    context.stroke();
  }
}
