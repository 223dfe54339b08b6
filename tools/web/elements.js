// The page's elements, with their types.
/* exported element, show, penOf */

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

/** @type {(id: string) => CanvasRenderingContext2D} */
const penOf = (id) => {
  const pen = element(id, HTMLCanvasElement).getContext('2d');
  if (!pen) throw new Error('this browser cannot draw');
  return pen;
};
