// Runs match.c for the page. scripts/web_demo.sh puts it in page.html, after the other scripts.
/* global loadFirkin, element, show, watchControls, drawWorld, drawPlot, ARENA_SIZE, SIGHT */

const TICK_RATE = 60;
const TICKS_PER_SAMPLE = 6, SAMPLES_PER_SECOND = TICK_RATE / TICKS_PER_SAMPLE;
const PLOTTED_SAMPLES = 10 * SAMPLES_PER_SECOND;
/** In seconds. A hidden tab gets no frames, and does not make up for them. */
const LONGEST_FRAME = 0.25;
const MOST_CHAT_LINES = 50;

/** @type {(id: string) => number} */
const slider = (id) => element(id, HTMLInputElement).valueAsNumber;

/** @type {(id: string) => boolean} */
const isOn = (id) => element(id, HTMLInputElement).checked;

/** @type {(ticks: number) => string} */
const duration = (ticks) => `${Math.round(ticks * 1000 / TICK_RATE)} ms`;

/** @type {(world: World, player: number) => Entity['components'] | undefined} */
const shipOf = (world, player) =>
  world.entities.find(({ owner, components }) => owner === player && components.ship)?.components;

/** @type {(ship: Entity['components'] | undefined) => string} */
const cargoOf = (ship) => {
  /** @type {(item: Item) => number} */
  const count = (item) => ship?.cargo?.find(({ key }) => key === item)?.value ?? 0;
  return ship ? `${count('BOLTS')} bolts, ${count('LASER_CELLS')}\u00a0laser\u00a0cells` : '';
};

const showSliders = () => {
  const texts = {
    latency: duration(slider('latency')),
    jitter: duration(slider('jitter')),
    loss: `${slider('loss')}%`,
    bandwidth: `${slider('bandwidth')} bytes a tick`,
  };
  for (const [id, text] of Object.entries(texts)) {
    show(`${id}-shown`, text);
    element(id, HTMLInputElement).ariaValueText = text;
  }
};

/** @type {(lines: string) => void} */
const showChat = (lines) => {
  const log = element('log', HTMLElement);
  for (const line of lines.split('\n').slice(0, -1)) {
    const [from, text] = line.split('\t');
    const row = log.appendChild(document.createElement('p'));
    row.append(Object.assign(document.createElement('b'), { textContent: from }), ` ${text}`);
    if (log.childElementCount > MOST_CHAT_LINES) log.firstElementChild?.remove();
    log.scrollTop = log.scrollHeight;
  }
};

class Demo {
  /** @param {Match} match */
  constructor(match) {
    this.match = match;
    /** @type {number[]} The bytes a tick. */
    this.samples = [];
    this.sampled = { tick: 0, bytes: 0 };
    /** In ticks, and the greatest since the last sample: a figure for each frame cannot be read. */
    this.age = { shown: 0, greatest: 0 };
    this.must(match._match_start());
  }

  /** @param {number} result */
  must(result) {
    if (!result) throw new Error(this.match.UTF8ToString(this.match._match_problem()));
    return result;
  }

  /** @param {number} address */
  text(address) {
    return this.match.UTF8ToString(this.must(address));
  }

  sample() {
    const now = { tick: this.match._match_tick(), bytes: this.match._match_bytes_sent() };
    this.age.greatest = Math.max(this.age.greatest, this.match._match_picture_age());
    if (now.tick < this.sampled.tick + TICKS_PER_SAMPLE) return;
    this.samples.push((now.bytes - this.sampled.bytes) / (now.tick - this.sampled.tick));
    if (this.samples.length > PLOTTED_SAMPLES) this.samples.shift();
    this.sampled = now;
    this.age = { shown: this.age.greatest, greatest: 0 };
  }

  /**
   * A slow frame is cut up, or the server would be as slow as the picture.
   * @param {number} seconds
   * @param {Set<Action>} actions
   */
  advance(seconds, actions) {
    const { match } = this;
    /** @type {(action: Action) => number} */
    const held = (action) => Number(actions.has(action));
    this.must(match._match_set_link(slider('loss') / 100, slider('latency'), slider('jitter'),
                                    slider('bandwidth')));
    match._match_switch(+isOn('prediction'), +isOn('interpolation'), +isOn('freeze'));
    const parts = Math.max(Math.round(seconds * TICK_RATE), 1);
    for (let part = 0; part < parts; part++) {
      this.must(match._match_advance(seconds / parts, held('right') - held('left'), held('boost'),
                                     held('fire'), held('laser')));
      this.sample();
    }
  }

  /** @param {boolean} hasShip */
  status(hasShip) {
    if (!hasShip) return 'Joining the game';
    if (!isOn('freeze')) return `The picture is ${duration(this.age.shown)} old`;
    return this.match._match_has_caught_up() ? 'Frozen, and has caught up' : 'Frozen, and catching up';
  }

  draw() {
    const { match } = this;
    /** @type {World[]} */
    const [client, server] = [0, 1].map((side) => JSON.parse(this.text(match._match_world(side))));
    const player = match._match_player(), own = shipOf(client, player);
    const middle = { x: ARENA_SIZE / 2, y: ARENA_SIZE / 2 };
    drawWorld('client', client, player, own?.body ?? middle, 2.25 * SIGHT);
    drawWorld('server', server, player, middle, ARENA_SIZE);
    drawPlot(this.samples, PLOTTED_SAMPLES);

    const { red_score: red, blue_score: blue } = server.singletons.match;
    const second = this.samples.slice(-SAMPLES_PER_SECOND);
    show('age', this.status(Boolean(own)));
    show('score', `Score: ${player % 2 ? red : blue} to ${player % 2 ? blue : red}`);
    show('client-cargo', cargoOf(own));
    show('server-cargo', cargoOf(shipOf(server, player)));
    show('rate', second.reduce((mean, bytes) => mean + bytes / second.length, 0).toFixed(0));
    showChat(this.text(match._match_take_chat()));
    showSliders();
  }
}

const play = async () => {
  if (typeof WebAssembly === 'undefined') throw new Error('this browser has no WebAssembly');
  const match = await loadFirkin();
  const demo = new Demo(match), takeActions = watchControls();
  const line = element('line', HTMLInputElement);
  element('talk', HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    if (match.ccall('match_say', 'boolean', ['string'], [line.value])) line.value = '';
  };
  element('demo', HTMLElement).hidden = false;
  for (let before = await new Promise(requestAnimationFrame); ;) {
    const now = await new Promise(requestAnimationFrame);
    demo.advance(Math.min((now - before) / 1000, LONGEST_FRAME), takeActions());
    demo.draw();
    before = now;
  }
};

play().catch((error) => show('problem', `The demo cannot run: ${error.message ?? error}`));
