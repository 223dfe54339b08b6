// Turns keys, and touches of the pad's buttons, into the actions of a frame.
/* global element */
/* exported watchControls */

/** @type {Record<string, Action | undefined>} */
const KEYS = {
  KeyA: 'left', ArrowLeft: 'left', KeyD: 'right', ArrowRight: 'right', KeyW: 'boost',
  ArrowUp: 'boost', KeyF: 'fire', Space: 'fire', KeyE: 'laser',
};

/** @type {(event: KeyboardEvent) => boolean} */
const isForThePage = ({ target, code, ctrlKey, metaKey, altKey }) => {
  const type = target instanceof HTMLInputElement ? target.type : '';
  if (ctrlKey || metaKey || altKey || type === 'text') return true;
  if (code === 'Space') return type === 'checkbox' || target instanceof HTMLButtonElement;
  return code.startsWith('Arrow') && (type === 'range' || target === element('log', HTMLElement));
};

/**
 * Returns a function that gives what is held, or has been tapped since its last call.
 * @type {() => () => Set<Action>}
 */
const watchControls = () => {
  /** @type {Map<string | number, Action>} By key or by pointer. */
  const held = new Map();
  /** @type {Set<Action>} */
  const tapped = new Set();
  /** @type {(source: string | number, action: Action) => void} */
  const press = (source, action) => {
    held.set(source, action);
    tapped.add(action);
  };

  addEventListener('keydown', (event) => {
    const action = KEYS[event.code];
    if (!action || isForThePage(event)) return;
    event.preventDefault();
    press(event.code, action);
  });
  addEventListener('keyup', (event) => held.delete(event.code));
  addEventListener('pointerup', (event) => held.delete(event.pointerId));
  addEventListener('pointercancel', (event) => held.delete(event.pointerId));
  addEventListener('blur', () => held.clear()); // The release would go to another window.

  /** @type {Action[]} */
  const all = ['left', 'right', 'boost', 'fire', 'laser'];
  for (const action of all) {
    const button = element(action, HTMLButtonElement);
    button.onpointerdown = (event) => press(event.pointerId, action);
    button.onclick = (event) => event.detail === 0 && tapped.add(action); // By a key.
    button.oncontextmenu = (event) => event.preventDefault();
  }

  return () => {
    const actions = new Set([...held.values(), ...tapped]);
    tapped.clear();
    for (const action of all) element(action, HTMLElement).classList.toggle('held', actions.has(action));
    return actions;
  };
};
