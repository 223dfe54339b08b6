// What both pages show of their visitor, and take from it.
/* global element, show, drawWorld, ARENA_SIZE, SIGHT */
/* exported TICK_RATE, LONGEST_FRAME, MIDDLE, duration, shipOf, cargoOf, scoreOf, must, textAt, heldOf,
   showVisitor, watchChat */

const TICK_RATE = 60;
/** In seconds. A hidden tab gets no frames, and does not make up for them. */
const LONGEST_FRAME = 0.25;
const MOST_CHAT_LINES = 50;
const MIDDLE = { x: ARENA_SIZE / 2, y: ARENA_SIZE / 2 };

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

/** @type {(world: World, player: number) => string} */
const scoreOf = ({ singletons: { match } }, player) => {
  const [red, blue] = [match?.red_score ?? 0, match?.blue_score ?? 0];
  return `Score: ${player % 2 ? red : blue} to ${player % 2 ? blue : red}`;
};

/** @type {(visitor: Visitor, result: number) => number} */
const must = (visitor, result) => {
  if (!result) throw new Error(visitor.UTF8ToString(visitor._visitor_problem()));
  return result;
};

/** @type {(visitor: Visitor, address: number) => string} */
const textAt = (visitor, address) => visitor.UTF8ToString(must(visitor, address));

/** @type {(actions: Set<Action>) => Held} */
const heldOf = (actions) => [+actions.has('right') - +actions.has('left'), +actions.has('boost'),
                             +actions.has('fire'), +actions.has('laser')];

/** Shows its picture, its cargo and the chat, and returns its world. @type {(visitor: Visitor) => World} */
const showVisitor = (visitor) => {
  const world = JSON.parse(textAt(visitor, visitor._visitor_world()));
  const player = visitor._visitor_player(), own = shipOf(world, player);
  drawWorld('client', world, player, own?.body ?? MIDDLE, 2.25 * SIGHT);
  show('client-cargo', cargoOf(own));
  showChat(textAt(visitor, visitor._visitor_take_chat()));
  return world;
};

/** @type {(visitor: Visitor) => void} */
const watchChat = (visitor) => {
  const line = element('line', HTMLInputElement);
  element('talk', HTMLFormElement).onsubmit = (event) => {
    event.preventDefault();
    if (visitor.ccall('visitor_say', 'number', ['string'], [line.value])) line.value = '';
  };
};
