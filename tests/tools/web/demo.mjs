// Usage: [CHROMIUM=path] node demo.mjs PAGE SCREENSHOT
// Plays the web demo in headless Chromium, on a clock that the test moves.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const [path, screenshot] = process.argv.slice(2);
const complaints = [];
let browser, page;

const text = (id) => page.locator(`#${id}`).innerText();
const number = async (id) => parseInt(await text(id), 10);
const picture = (id) => page.locator(`#${id}`).evaluate((canvas) => canvas.toDataURL());

async function play(seconds, sliders = {}) {
  for (const [id, value] of Object.entries(sliders)) await page.locator(`#${id}`).fill(`${value}`);
  // The page makes up for a quarter of a second in each frame.
  for (let step = 0; step < 4 * seconds; step++) await page.clock.fastForward(250);
  assert.equal(await text('problem'), '');
}

before(async () => {
  const executablePath = process.env.CHROMIUM ?? execSync('command -v chromium').toString().trim();
  browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
  page = await browser.newPage({ viewport: { width: 1220, height: 600 }, offline: true });
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('request', (request) => /^(file|data):/.test(request.url()) || complaints.push(request.url()));
  // Paused before the page loads, so that the same ticks run however long that takes.
  await page.clock.install({ time: 0 });
  await page.clock.pauseAt(60_000);
  await page.goto(pathToFileURL(path).href);
  const hasStarted = (button) => Boolean(button.onclick);
  while (!await page.locator('#freeze').evaluate(hasStarted)) assert.equal(await text('problem'), '');
});

after(() => browser?.close());

test('on a perfect link the clients keep up, and the worlds and the plot move', async () => {
  await play(2, { loss: 0, latency: 0 });
  const ids = ['world-0', 'world-1', 'world-2', 'plot'];
  const earlier = await Promise.all(ids.map(picture));
  await play(1);
  for (const [i, id] of ids.entries()) assert.notEqual(await picture(id), earlier[i]);
  for (const client of [1, 2]) {
    assert.equal(await text(`status-${client}`), 'same as the server');
    assert.ok(await number(`rate-${client}`) > 64);
  }
});

test('each client has its own cargo alone', async () => {
  for (const [own, other] of [[1, 2], [2, 1]]) {
    assert.match(await text(`cargo-0-${own}`), /^\d+\s\w+\s\w+/);
    assert.equal(await text(`cargo-${own}-${own}`), await text(`cargo-0-${own}`));
    assert.equal(await text(`cargo-${own}-${other}`), 'cargo not sent here');
  }
});

test('latency, loss and a short budget each leave a client behind', async () => {
  for (const sliders of [{ latency: 9 }, { bandwidth: 64 }, { loss: 90 }]) {
    await play(2, { loss: 0, latency: 0, bandwidth: 1200 });
    assert.equal(await text('status-1'), 'same as the server');
    await play(1, sliders);
    if (sliders.bandwidth) assert.ok(await number('rate-1') <= 64);
    let lags = 0;
    for (let look = 0; look < 8; look++) {
      await play(0.25);
      lags += /^up to \d+ ticks? behind$/.test(await text('status-1'));
    }
    assert.ok(lags > 0);
  }
});

test('a frozen game gets through a bad link, and then costs only headers', async () => {
  await page.locator('#freeze').dispatchEvent('click');
  await play(8, { loss: 50, latency: 6, bandwidth: 128 });
  for (const client of [1, 2]) {
    assert.equal(await text(`status-${client}`), 'same as the server');
    assert.ok(await number(`rate-${client}`) < 12);
  }
  await page.locator('#freeze').dispatchEvent('click');
});

test('the page throws nothing and fetches nothing', async () => {
  await play(4, { loss: 0, latency: 0, bandwidth: 1200 });
  await play(3, { bandwidth: 104 });
  await play(4, { loss: 20, latency: 3, bandwidth: 1200 });
  await page.locator('#bandwidth').blur();
  await page.screenshot({ path: screenshot, fullPage: true });
  assert.deepEqual(complaints, []);
});
