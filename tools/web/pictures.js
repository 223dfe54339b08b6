// Draws a world, and the plot.
/* global penOf, show */
/* exported drawWorld, drawPlot, ARENA_SIZE, SIGHT */

// As in examples/ships/game.h.
const ARENA_SIZE = 1024, SIGHT = 320, SHIP_RADIUS = 16, LASER_RANGE = 280, MOST_PLAYERS = 256;

const COLOURS = {
  own: '#ffffff', friend: '#ff8f78', enemy: '#5ccfe6', crate: '#b7e07a',
  fog: '#161b24', lit: '#232b3a', lines: '#2f394a', walls: '#6b7890',
};

/** @type {(pen: CanvasRenderingContext2D, x: number, y: number, radius: number, share?: number) => void} */
const circle = (pen, x, y, radius, share = 1) => {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI * share);
};

/** @type {(pen: CanvasRenderingContext2D, eye: Place | undefined) => void} */
const drawArena = (pen, eye) => {
  pen.fillStyle = COLOURS.lit;
  if (eye) circle(pen, eye.x, eye.y, SIGHT);
  if (eye) pen.fill();
  pen.fillStyle = COLOURS.lines;
  for (let at = 128; at < ARENA_SIZE; at += 128) {
    pen.fillRect(at - 1, 0, 2, ARENA_SIZE);
    pen.fillRect(0, at - 1, ARENA_SIZE, 2);
  }
  pen.strokeStyle = COLOURS.walls;
  pen.lineWidth = 4;
  pen.strokeRect(0, 0, ARENA_SIZE, ARENA_SIZE);
};

/** Around the origin, and facing along x. @type {(pen: CanvasRenderingContext2D, entity: Entity) => void} */
const drawShape = (pen, { components: { ship, hull, bolt, crate } }) => {
  if (bolt) {
    circle(pen, 0, 0, 5);
    pen.fill();
  } else if (crate) {
    if (crate.holds === 'LASER_CELLS') pen.rotate(Math.PI / 4);
    pen.fillRect(-9, -9, 18, 18);
  } else if (ship) {
    pen.fill(new Path2D(`M${SHIP_RADIUS + 4} 0L-14 14L-8 0L-14 -14Z`));
    if (ship.beam_ticks > 0) pen.fillRect(0, -ship.beam_ticks / 2, LASER_RANGE, ship.beam_ticks);
    pen.lineWidth = 3;
    if (hull) circle(pen, 0, 0, SHIP_RADIUS + 10, hull.health / 100);
    if (hull) pen.stroke();
  }
};

/**
 * Shows a square of the arena that is `width` across, around `centre`.
 * @type {(id: string, world: World, player: number, centre: {x: number, y: number}, width: number) => void}
 */
const drawWorld = (id, { entities }, player, centre, width) => {
  const pen = penOf(id);
  const { width: pixels, clientWidth } = pen.canvas;
  pen.fillStyle = COLOURS.fog;
  pen.fillRect(0, 0, pixels, pixels);
  pen.save();
  pen.scale(pixels / width, pixels / width);
  pen.translate(width / 2 - centre.x, width / 2 - centre.y);
  pen.font = `${12 * width / clientWidth}px system-ui, sans-serif`;
  pen.textAlign = 'center';
  drawArena(pen, entities.find((one) => one.owner === player && one.components.ship)?.components.body);
  for (const entity of entities) {
    const { owner, components: { body, ship, crate } } = entity;
    const side = owner % 2 === player % 2 ? COLOURS.friend : COLOURS.enemy;
    pen.fillStyle = pen.strokeStyle = crate ? COLOURS.crate : owner === player ? COLOURS.own : side;
    pen.save();
    pen.translate(body.x, body.y);
    if (ship && owner !== player && owner <= MOST_PLAYERS) pen.fillText(ship.name, 0, -2 * SHIP_RADIUS);
    pen.rotate(body.heading * Math.PI / 180);
    drawShape(pen, entity);
    pen.restore();
  }
  pen.restore();
};

/** The newest sample is at the right edge. @type {(samples: number[], room: number) => void} */
const drawPlot = (samples, room) => {
  const pen = penOf('plot');
  const width = pen.canvas.width = Math.round(pen.canvas.clientWidth * devicePixelRatio);
  const height = pen.canvas.height = Math.round(pen.canvas.clientHeight * devicePixelRatio);
  const most = 50 * Math.ceil(Math.max(100, ...samples) / 50);
  show('most', String(most));
  pen.strokeStyle = COLOURS.own;
  pen.lineWidth = 1.5 * devicePixelRatio;
  samples.forEach((bytes, i) =>
    pen.lineTo(width * (1 - (samples.length - 1 - i) / (room - 1)), height * (1 - bytes / most)));
  pen.stroke();
};
