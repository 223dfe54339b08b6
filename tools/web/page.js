// Runs match.c, and draws its three worlds. scripts/web_demo.sh puts it in page.html.
/* global loadFirkin */
'use strict';

const TICKS_PER_SECOND = 30;
const PLOTTED_TICKS = 10 * TICKS_PER_SECOND;
const ARENA_SIZE = 1024;
const PLAYERS = [1, 2];
/** By owner. */
const COLOURS = ['#7d8799', '#ffb454', '#5ccfe6'];
const MATERIALS = ['iron', 'gold', 'jade', 'ruby'];
const THINGS = ['ore', 'bar', 'ring', 'coin', 'gear', 'lens', 'key', 'bell'];

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${id}`);
  return found;
}

/** @type {(id: string, text: string) => void} */
const show = (id, text) => {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
};

/** @type {(id: string) => number} */
const slider = (id) => element(id, HTMLInputElement).valueAsNumber;

/** @type {(id: string) => CanvasRenderingContext2D} */
const blankCanvas = (id) => {
  const pen = element(id, HTMLCanvasElement).getContext('2d');
  if (!pen) throw new Error('this browser cannot draw');
  pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
  return pen;
};

/** @type {(pen: CanvasRenderingContext2D, entities: Entity[]) => void} */
const drawWorld = (pen, entities) => {
  const owners = new Map(entities.map((entity) => [entity.id, entity.owner]));
  const scale = pen.canvas.width / ARENA_SIZE;
  for (const { owner, components: { position, ship, missile } } of entities) {
    if (!position) continue;
    const x = position.x * scale, y = position.y * scale;
    const radius = ship ? (owner ? 13 : 8) : 3.5;
    pen.fillStyle = pen.strokeStyle = COLOURS[missile ? owners.get(missile.shooter) ?? 0 : owner];
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
    if (!ship) continue;
    pen.lineWidth = 2.5;
    pen.beginPath();
    pen.arc(x, y, radius + 5, 0, 2 * Math.PI * ship.health / 100);
    pen.stroke();
  }
};

/** @type {(side: number, entities: Entity[]) => void} */
const showCargo = (side, entities) => {
  for (const player of PLAYERS) {
    const cargo = entities.find((entity) => entity.owner === player)?.components.cargo;
    const lines = cargo?.sort((a, b) => a.key - b.key).map(({ key, value }) =>
      `${value}\u00a0${MATERIALS[key % MATERIALS.length]}\u00a0${THINGS[key >> 2]}`);
    const id = `cargo-${side}-${player}`;
    show(id, lines ? lines.join(', ') || 'nothing' : 'cargo not sent here');
    element(id, HTMLElement).classList.toggle('withheld', !lines);
  }
};

/** @type {(histories: number[][]) => void} */
const drawPlot = (histories) => {
  const pen = blankCanvas('plot');
  const { width, height } = pen.canvas;
  const top = 100 * Math.ceil(Math.max(100, ...histories.flat()) / 100);
  /** @type {(bytes: number) => number} */
  const yOf = (bytes) => 20 + (height - 40) * (1 - bytes / top);
  pen.font = '24px system-ui, sans-serif';
  for (const bytes of [0, top / 2, top]) {
    pen.fillStyle = '#2c3544';
    pen.fillRect(80, yOf(bytes), width, 2);
    pen.fillStyle = '#98a2b3';
    pen.fillText(String(bytes), 14, yOf(bytes) + 9);
  }
  pen.lineWidth = 3;
  histories.forEach((history, client) => {
    pen.strokeStyle = COLOURS[client + 1];
    pen.beginPath();
    history.forEach((bytes, tick) => pen.lineTo(80 + (width - 80) * tick / PLOTTED_TICKS, yOf(bytes)));
    pen.stroke();
    const second = history.slice(-TICKS_PER_SECOND);
    const sum = second.reduce((total, bytes) => total + bytes, 0);
    show(`rate-${client + 1}`, (sum / Math.max(second.length, 1)).toFixed(0));
  });
};

/** @type {(match: Match) => Promise<never>} */
const play = async (match) => {
  /** @type {(result: number) => number} */
  const must = (result) => {
    if (!result) throw new Error(match.UTF8ToString(match._match_problem()));
    return result;
  };
  /** @type {number[][]} */
  const histories = PLAYERS.map(() => []);
  let isFrozen = false;
  element('freeze', HTMLButtonElement).onclick = () => {
    isFrozen = !isFrozen;
    show('freeze', isFrozen ? 'Resume' : 'Freeze');
  };

  const tick = () => {
    const before = PLAYERS.map((client) => match._match_bytes_sent(client));
    must(match._match_set_link(slider('loss') / 100, slider('latency'), slider('bandwidth')));
    must(match._match_tick(Number(!isFrozen)));
    histories.forEach((history, i) => {
      if (history.push(match._match_bytes_sent(PLAYERS[i]) - before[i]) > PLOTTED_TICKS) history.shift();
    });
  };

  const draw = () => {
    for (const side of [0, ...PLAYERS]) {
      /** @type {{entities: Entity[]}} */
      const { entities } = JSON.parse(match.UTF8ToString(must(match._match_world(side))));
      const behind = side ? match._match_ticks_behind(side) : 0;
      const agreement = behind ? `up to ${behind} ${behind > 1 ? 'ticks' : 'tick'} behind`
                               : 'same as the server';
      drawWorld(blankCanvas(`world-${side}`), entities);
      showCargo(side, entities);
      show(`status-${side}`, side ? agreement : `${entities.length} entities`);
    }
    drawPlot(histories);
    show('loss-shown', `${slider('loss')}%`);
    show('latency-shown', `${(slider('latency') * 1000 / TICKS_PER_SECOND).toFixed(0)} ms`);
    show('bandwidth-shown', `${slider('bandwidth')} bytes a tick`);
  };

  must(match._match_start());
  for (let due = 0; ;) {
    const now = await new Promise(requestAnimationFrame);
    if (now < due) continue;
    // A hidden tab gets no frames, and does not make up for them.
    for (due = Math.max(due, now - 250); due <= now; due += 1000 / TICKS_PER_SECOND) tick();
    draw();
  }
};

loadFirkin().then(play).catch((error) => show('problem', `The demo stopped: ${error.message}`));
