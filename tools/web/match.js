// Runs match.c for the page that needs no server.
/* global loadMatch, element, show, watchControls, drawWorld, drawPlot, ARENA_SIZE, TICK_RATE,
   LONGEST_FRAME, MIDDLE, duration, shipOf, cargoOf, scoreOf, must, textAt, heldOf, showVisitor, watchChat */

const TICKS_PER_SAMPLE = 6, SAMPLES_PER_SECOND = TICK_RATE / TICKS_PER_SAMPLE;
const PLOTTED_SAMPLES = 10 * SAMPLES_PER_SECOND;

/** @type {(id: string) => number} */
const slider = (id) => element(id, HTMLInputElement).valueAsNumber;

/** @type {(id: string) => boolean} */
const isOn = (id) => element(id, HTMLInputElement).checked;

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

class Demo {
  /** @param {Match} match */
  constructor(match) {
    this.match = match;
    /** @type {number[]} The bytes a tick. */
    this.samples = [];
    this.sampled = { tick: 0, bytes: 0 };
    /** In ticks, and the greatest since the last sample: a figure for each frame cannot be read. */
    this.age = { shown: 0, greatest: 0 };
    must(match, match._match_start());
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
    must(match, match._match_set_link(slider('loss') / 100, slider('latency'), slider('jitter'),
                                      slider('bandwidth')));
    match._match_switch(+isOn('prediction'), +isOn('interpolation'), +isOn('freeze'));
    const parts = Math.max(Math.round(seconds * TICK_RATE), 1);
    for (let part = 0; part < parts; part++) {
      must(match, match._match_advance(seconds / parts, ...heldOf(actions)));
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
    const player = match._visitor_player(), own = shipOf(showVisitor(match), player);
    /** @type {World} */
    const server = JSON.parse(textAt(match, match._match_server_world()));
    drawWorld('server', server, player, MIDDLE, ARENA_SIZE);
    drawPlot(this.samples, PLOTTED_SAMPLES);

    const second = this.samples.slice(-SAMPLES_PER_SECOND);
    show('age', this.status(Boolean(own)));
    show('score', scoreOf(server, player));
    show('server-cargo', cargoOf(shipOf(server, player)));
    show('rate', second.reduce((mean, bytes) => mean + bytes / second.length, 0).toFixed(0));
    showSliders();
  }
}

const play = async () => {
  if (typeof WebAssembly === 'undefined') throw new Error('this browser has no WebAssembly');
  const match = await loadMatch();
  const demo = new Demo(match), takeActions = watchControls();
  watchChat(match);
  element('demo', HTMLElement).hidden = false;
  for (let before = await new Promise(requestAnimationFrame); ;) {
    const now = await new Promise(requestAnimationFrame);
    demo.advance(Math.min((now - before) / 1000, LONGEST_FRAME), takeActions());
    demo.draw();
    before = now;
  }
};

play().catch((error) => show('problem', `The demo cannot run: ${error.message ?? error}`));
