// Usage: [CHROMIUM=path] node online.mjs PROGRAMS PAGE
// Joins the example's server from tabs of headless Chromium, beside a native bot. It leaves a
// screenshot among the programs.
import assert from 'node:assert/strict';
import { execSync, spawn } from 'node:child_process';
import { X509Certificate, createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';

const [programs, site] = process.argv.slice(2).map((path) => resolve(path));
const folder = mkdtempSync(`${tmpdir()}/firkin-`);
const children = [], complaints = [];
let server, port, browser, ann, bob;

// The limit is only there to end a hang.
async function until(condition, what) {
  for (const end = Date.now() + 60_000; ; await sleep(20)) {
    const result = await condition();
    if (result) return result;
    assert.ok(Date.now() < end, `waited in vain for ${what ?? condition}`);
  }
}

function start(program, ...options) {
  const child = spawn(`${programs}/${program}`, options, { cwd: folder });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => { output += text; });
  children.push(child);
  return Object.assign(child, { says: (pattern) => until(() => pattern.exec(output), pattern) });
}

async function serve() {
  server = start('ships_server', '--page', site, '--port', port ?? 0, '--sight', 2000);
  [, port] = await server.says(/TCP port (\d+)/);
}

async function join(scheme, name) {
  const tab = await browser.newPage();
  tab.on('pageerror', (error) => complaints.push(error.message));
  // Notes what each picture is drawn from.
  await tab.addInitScript(() => {
    const { parse } = JSON;
    JSON.parse = (json) => (globalThis.world = parse(json));
  });
  await tab.goto(`${scheme}://127.0.0.1:${port}/?name=${name}`);
  return tab;
}

const shows = (tab, id, text) => tab.locator(`#${id}`).filter({ hasText: text }).waitFor();
const entitiesIn = (tab) => tab.evaluate(() => globalThis.world?.entities ?? []);
const shipIn = async (tab, name) =>
  (await entitiesIn(tab)).find(({ components }) => components.ship?.name === name);

before(async () => {
  await serve();
  // The browser is to trust this one key, and to check all else as usual.
  const { publicKey } = new X509Certificate(readFileSync(`${folder}/firkin-server.pem`));
  const pin = createHash('sha256').update(publicKey.export({ type: 'spki', format: 'der' })).digest('base64');
  const executablePath = process.env.CHROMIUM ?? execSync('command -v chromium').toString().trim();
  browser = await chromium.launch({
    executablePath, args: ['--disable-gpu', '--disable-quic', `--ignore-certificate-errors-spki-list=${pin}`],
  });
  ann = await join('https', 'Ann');
  await shows(ann, 'status', 'You are player 1');
  bob = await join('http', 'Bob');
  await shows(bob, 'status', 'You are player 2');
});

after(async () => {
  await browser?.close();
  for (const child of children) child.kill('SIGKILL');
  rmSync(folder, { recursive: true });
  assert.deepEqual(complaints, []);
});

// A ship that is left alone heads along x, even after it has been shot down or has met a wall.
test('a turn and a shot in one tab are seen in the other', async () => {
  const isAskew = async () => Math.abs(Math.sin((await shipIn(bob, 'Ann')).components.body.heading * Math.PI / 180)) > 0.5;
  const hasBolt = async () => (await entitiesIn(bob)).some(({ owner, components }) => owner === 1 && components.bolt);
  await until(() => shipIn(bob, 'Ann'));
  assert.ok(!await isAskew() && !await hasBolt());
  for (const [key, isSeen] of [['d', isAskew], ['f', hasBolt]]) {
    await ann.keyboard.down(key);
    await until(isSeen);
    await ann.keyboard.up(key);
  }
});

test('tabs and a bot on UDP see each other and chat', async () => {
  const [, udpPort, fingerprint] = await server.says(/--port (\d+) --fingerprint (\S{95})/);
  const bot = start('ships_bot', '--port', udpPort, '--fingerprint', fingerprint, '--name', 'Cat', '--say', '<b>Hi');
  await until(() => shipIn(ann, 'Cat'));
  await shows(ann, 'log', 'Cat <b>Hi');
  await bob.fill('#line', 'Hello, Cat');
  await bob.click('#say');
  await bot.says(/^<Bob> Hello, Cat$/m);
  await ann.screenshot({ path: `${programs}/online.png` });
  bot.kill();
  await server.says(/player 3 has left/);
});

test('a tab that is refused says why', async () => {
  const twin = await join('https', 'Ann');
  await shows(twin, 'status', 'Disconnected: that name is taken');
  await twin.close();
});

test('a page of another origin cannot connect', async () => {
  const other = createServer((_, response) => response.end('<!doctype html>')).listen(0, '127.0.0.1');
  await once(other, 'listening');
  const tab = await browser.newPage();
  await tab.goto(`http://127.0.0.1:${other.address().port}/`);
  const attempt = (url) => new Promise((done) => {
    const socket = new WebSocket(url);
    socket.onopen = socket.onerror = ({ type }) => done(type);
  });
  const results = [await tab.evaluate(attempt, `wss://127.0.0.1:${port}/`), await ann.evaluate(attempt, '/')];
  await tab.close();
  other.close();
  assert.deepEqual(results, ['error', 'open']);
});

test('tabs get their ships back from a server that is started again', async () => {
  const { id } = await shipIn(bob, 'Ann');
  server.kill();
  await once(server, 'exit');
  await shows(bob, 'status', 'Waiting for the server');
  await serve();
  await shows(ann, 'status', 'You are player 1');
  await shows(bob, 'status', 'You are player 2');
  assert.equal((await until(() => shipIn(bob, 'Ann'))).id, id);
});

test('the ship of a tab that is left goes from the other', async () => {
  await ann.goto('about:blank');
  await server.says(/player 1 has left/);
  await until(async () => !await shipIn(bob, 'Ann'));
});
