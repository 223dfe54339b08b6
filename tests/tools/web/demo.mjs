// Usage: [CHROMIUM=path] node demo.mjs PAGE SCREENSHOT
// Plays the web demo in headless Chromium, on a clock that the test moves. It takes a screenshot at
// a desktop's width, and beside that file one at a phone's.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { after, afterEach, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const [path, screenshot] = process.argv.slice(2);
const PHONE = { viewport: { width: 375, height: 667 }, hasTouch: true, isMobile: true, deviceScaleFactor: 2 };
const PERFECT = { latency: 0, jitter: 0, loss: 0, bandwidth: 400 };
const complaints = [];
let browser, page;

const at = (id) => page.locator(`#${id}`);
const text = (id) => at(id).textContent();
const number = async (id) => Number(/\d+/.exec(await text(id))?.[0]);

async function load(options = {}, beforeScripts = () => {}) {
  page = await browser.newPage({ viewport: { width: 1240, height: 800 }, offline: true, ...options });
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('request', (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));
  if (options.javaScriptEnabled !== false) {
    // Paused before the page loads, so that the same ticks run however long that takes.
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);
    await page.addInitScript(beforeScripts);
  }
  await page.goto(pathToFileURL(path).href);
}

async function play(seconds, settings = {}) {
  for (const [id, value] of Object.entries(settings))
    await at(id).evaluate((input, to) => { input[input.type === 'range' ? 'value' : 'checked'] = to; }, value);
  // The page makes up for a quarter of a second in each frame.
  for (let left = 1000 * seconds; left > 0; left -= 250) await page.clock.fastForward(Math.min(left, 250));
  assert.equal(await text('problem'), '');
}

async function start(settings, options) {
  await load(options);
  while (!await at('demo').isVisible()) assert.equal(await text('problem'), '');
  await play(3, settings);
  // Notes what each picture is drawn from.
  await page.evaluate(() => {
    const { parse } = JSON;
    globalThis.worlds = [];
    JSON.parse = (json) => (globalThis.worlds = [globalThis.worlds.at(-1), parse(json)]).at(-1);
  });
  await play(0.05);
}

async function worlds() {
  const [client, server] = await page.evaluate(() => globalThis.worlds);
  return { client: client.entities, server: server.entities };
}

const own = (entities) => entities.find(({ components }) => components.ship?.name === 'You').components;

/** Whether the client and the server each have a bolt of the visitor's. */
async function haveBolt() {
  const { client, server } = await worlds();
  const player = server.find(({ components }) => components.ship?.name === 'You').owner;
  return [client, server].map((side) => side.some(({ owner, components }) => owner === player && components.bolt));
}

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execSync('command -v chromium').toString().trim();
  browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(complaints.splice(0), [], 'the page throws nothing and fetches nothing');
});

after(() => browser?.close());

test('the pictures and the plot move, and the client has only what is near and its own', async () => {
  await start(PERFECT);
  const ids = ['client', 'server', 'plot'];
  const pictures = () => Promise.all(ids.map((id) => at(id).evaluate((canvas) => canvas.toDataURL())));
  const earlier = await pictures();
  await play(1);
  (await pictures()).forEach((picture, i) => assert.notEqual(picture, earlier[i]));
  const { client, server } = await worlds();
  assert.ok(client.length > 1 && client.length < server.length);
  assert.equal(client.filter(({ components }) => components.cargo).length, 1);
  assert.equal(await number('client-cargo'), own(client).cargo.find(({ key }) => key === 'BOLTS').value);
  assert.ok(await number('age') < 100);
});

test('keys fly the ship at once with prediction, and after a round trip without', async () => {
  await start({ ...PERFECT, latency: 15 });
  for (const prediction of [true, false]) {
    await play(1, { prediction });
    await page.keyboard.press('f');
    await play(0.1);
    assert.deepEqual(await haveBolt(), [prediction, false]);
    await play(0.25);
    assert.deepEqual(await haveBolt(), [prediction, true]);
    await play(0.3);
    assert.deepEqual(await haveBolt(), [true, true]);
  }
});

test('each key turns its way, until the window loses the focus', async () => {
  await start(PERFECT);
  const turnIn = async (seconds) => {
    const { heading } = own((await worlds()).server).body;
    await play(seconds);
    return (own((await worlds()).server).body.heading - heading + 540) % 360 - 180;
  };
  for (const [key, way] of [['d', 1], ['a', -1], ['ArrowRight', 1], ['ArrowLeft', -1]]) {
    await page.keyboard.down(key);
    assert.ok(way * await turnIn(0.25) > 20, key);
    await page.evaluate(() => globalThis.dispatchEvent(new Event('blur')));
    await play(0.15);
    assert.equal(await turnIn(0.1), 0);
    await page.keyboard.up(key);
  }
});

test('the others stutter on a bad link only without interpolation', async () => {
  await start({ ...PERFECT, loss: 30, jitter: 4 });
  for (const interpolation of [true, false]) {
    await play(1, { interpolation });
    let stills = 0, earlier = [];
    for (let frame = 0; frame < 30; frame++) {
      await play(0.017);
      const places = (await worlds()).client.filter(({ owner }) => owner > 2)
        .map(({ id, components: { body } }) => `${id} ${body.x} ${body.y}`);
      stills += places.some((place) => earlier.includes(place));
      earlier = places;
    }
    assert.ok(interpolation ? stills <= 1 : stills >= 5, `${stills} frames stood still`);
  }
});

test('the picture is as old as the link makes it, and no older as time goes by', async () => {
  await start({ ...PERFECT, latency: 15 });
  assert.ok(await number('age') >= 250);
  await play(5, { latency: 0, bandwidth: 64 });
  for (let look = 0; look < 10; look++) {
    await play(2);
    assert.ok(await number('age') < 500, await text('age'));
    assert.ok(await number('rate') <= 64);
  }
});

test('a frozen game gets through a bad link, says so, and then costs only headers', async () => {
  await start({ latency: 12, loss: 50, bandwidth: 64 });
  await play(0.1, { freeze: true });
  assert.equal(await text('age'), 'Frozen, and catching up');
  await play(6);
  assert.equal(await text('age'), 'Frozen, and has caught up');
  assert.ok(await number('rate') < 16);
  await play(3, { ...PERFECT, freeze: false });
  assert.ok(await number('age') < 500, await text('age'));
});

test('a line goes to the chat as it is typed, and flies nothing', async () => {
  await start(PERFECT);
  await at('line').focus();
  await page.keyboard.type('<i>a few words, größer\n');
  await play(0.5);
  assert.match(await text('log'), /You <i>a few words, größer/);
  assert.match(await text('log'), /Rex \w+/);
  assert.deepEqual(await haveBolt(), [false, false]);
});

test('a tab that was hidden for a minute carries on where it was', async () => {
  await start();
  const was = own((await worlds()).server).body;
  await page.clock.fastForward(60_000);
  const is = own((await worlds()).server).body;
  assert.ok(Math.hypot(is.x - was.x, is.y - was.y) < 30);
  await play(0.5);
  assert.ok(await number('age') < 500);
});

test('every control has a label, in the order of the page, and all text has contrast', async () => {
  await start();
  const controls = [
    ...['Left', 'Right', 'Boost', 'Fire', 'Laser'].map((name) => ['button', name]),
    ...['Prediction', 'Interpolation', 'Freeze'].map((name) => ['checkbox', name]),
    ...['Latency', 'Jitter', 'Loss', 'Budget'].map((name) => ['slider', name]),
    ['log', 'Chat'], ['textbox', 'Your line'], ['button', 'Say'],
  ];
  for (const [role, name] of controls) {
    await page.keyboard.press('Tab');
    assert.ok(await page.getByRole(role, { name, exact: true }).evaluate((one) => one.matches(':focus-visible')), name);
  }

  const colours = await page.locator('body :not(script, canvas)').evaluateAll((all) => all.map((one) => {
    const style = (of) => globalThis.getComputedStyle(of);
    let back = one;
    while (style(back).backgroundColor === 'rgba(0, 0, 0, 0)') back = back.parentElement;
    return one.textContent ? [style(one).color, style(back).backgroundColor] : [];
  }));
  // As WCAG has it.
  const luminance = (colour) => colour.match(/\d+/g).map((value) => value / 255)
    .map((value) => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
    .reduce((sum, value, i) => sum + value * [0.2126, 0.7152, 0.0722][i], 0.05);
  for (const [front, back] of colours)
    if (front) assert.ok(luminance(front) / luminance(back) >= 4.5, `${front} on ${back}`);
});

test('on a phone a touch fires, and each control is on the screen with the pictures and the plot', async () => {
  await start({}, PHONE);
  const { width, height } = PHONE.viewport;
  assert.equal(await page.evaluate(() => globalThis.document.documentElement.scrollWidth), width);
  for (const id of ['say', 'bandwidth', 'latency', 'prediction', 'fire']) {
    await at(id).evaluate((control) => control.scrollIntoView({ block: 'nearest' }));
    const [control, stage] = await Promise.all([id, 'stage'].map((one) => at(one).boundingBox()));
    assert.ok(stage.y >= 0, id);
    assert.ok(stage.y + stage.height <= control.y && control.y + control.height <= height + 1, id);
  }
  const sizes = await page.locator('#stage :is(p, span)').evaluateAll((all) => all.map((one) =>
    [parseFloat(globalThis.getComputedStyle(one).fontSize), one.scrollHeight - one.clientHeight]));
  for (const [font, cut] of sizes) assert.ok(font >= 12 && cut <= 1);

  const button = await at('fire').boundingBox();
  await page.touchscreen.tap(button.x + 10, button.y + 10);
  await play(0.25);
  assert.deepEqual(await haveBolt(), [true, true]);
  await page.screenshot({ path: screenshot.replace(/(\.png)?$/, '-phone.png') });
});

test('with scripts off, the page says so', async () => {
  await load({ javaScriptEnabled: false });
  assert.ok(await page.locator('noscript p').isVisible());
  assert.ok(!await at('demo').isVisible());
});

for (const [fault, breakIt] of Object.entries({
  missing: () => delete globalThis.WebAssembly,
  failing: () => { WebAssembly.instantiate = () => Promise.reject(new Error('it is blocked')); },
})) {
  test(`with WebAssembly ${fault}, the page says so`, async () => {
    await load({}, breakIt);
    await at('problem').filter({ hasText: /cannot run: .*(no WebAssembly|blocked)/ }).waitFor();
    assert.ok(!await at('demo').isVisible());
    complaints.length = 0; // Emscripten throws too.
  });
}

test('a desktop has the pictures, the plot and all controls on its screen', async () => {
  await start();
  await page.keyboard.down('f');
  await play(8);
  await page.screenshot({ path: screenshot, fullPage: true });
  for (const id of ['stage', 'panel']) {
    const { y, height } = await at(id).boundingBox();
    assert.ok(y + height <= page.viewportSize().height, id);
  }
});
