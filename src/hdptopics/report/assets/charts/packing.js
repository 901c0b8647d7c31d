// Pack discs tightly, keeping near each other those that start so.
import { most, sum } from "../core/arrays.js";

const ROUNDS = 260;
const GAP = 3;

function separate(one, other) {
  const [dx, dy] = [other.x - one.x, other.y - one.y];
  const distance = Math.sqrt(dx * dx + dy * dy);
  const overlap = (one.r + other.r + GAP - distance) / distance;
  if (overlap <= 0) return;
  const weight = other.r ** 2 / (one.r ** 2 + other.r ** 2);
  one.x -= dx * overlap * weight;
  one.y -= dy * overlap * weight;
  other.x += dx * overlap * (1 - weight);
  other.y += dy * overlap * (1 - weight);
}

function spread(discs) {
  const [x, y] = ["x", "y"].map((key) => sum(discs.map((disc) => disc[key])) / discs.length);
  const reach = most(discs.map((disc) => Math.hypot(disc.x - x, disc.y - y))) || 1;
  const zoom = (1.5 * Math.sqrt(sum(discs.map((disc) => disc.r ** 2)))) / reach;
  discs.forEach((disc, i) => {
    disc.x = (disc.x - x) * zoom + Math.cos(i); // the nudge parts discs that start at one point
    disc.y = (disc.y - y) * zoom + Math.sin(i);
  });
}

/** Move the discs ({x, y, r}) into a heap no wider than `width`. Gives the box around them. */
export function pack(discs, width) {
  spread(discs);
  for (let round = 0; round < ROUNDS; round++) {
    const pull = 0.04 * Math.max(0, 1 - round / (0.75 * ROUNDS));
    for (const disc of discs) {
      disc.x = Math.max(disc.r - width / 2, Math.min(width / 2 - disc.r, disc.x * (1 - pull)));
      disc.y *= 1 - pull;
    }
    discs.forEach((one, i) => discs.slice(i + 1).forEach((other) => separate(one, other)));
  }
  const edge = (pick, key, sign) => pick(...discs.map((disc) => disc[key] + sign * (disc.r + 1)));
  const [x, y] = [edge(Math.min, "x", -1), edge(Math.min, "y", -1)];
  return { x, y, width: edge(Math.max, "x", 1) - x, height: edge(Math.max, "y", 1) - y };
}
