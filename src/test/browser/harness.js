// A real server and a real browser, for the tests of one file.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import axe from 'axe-core';
import { chromium } from 'playwright-core';

const PATIENCE = 90_000;

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

export async function startServer(tokens = '') {
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), 'backwind-'));
  const settings = {
    SERVER_PORT: port,
    BACKWIND_DATA_DIR: join(folder, 'data'),
    BACKWIND_TOKENS: tokens,
    BACKWIND_WARM_UP: false,
  };
  const server = spawn('java', ['-jar', 'target/backwind.jar'], { env: { ...process.env, ...settings } });
  const exited = once(server, 'exit');
  let log = '';
  [server.stdout, server.stderr].forEach((stream) => stream.on('data', (text) => (log += text)));
  const url = `http://127.0.0.1:${port}/`;
  while (!(await fetch(`${url}actuator/health/readiness`).catch(() => null))?.ok) {
    assert.equal(server.exitCode, null, log);
    await sleep(250);
  }
  async function stop() {
    server.kill();
    await exited;
    rmSync(folder, { recursive: true });
    assert.doesNotMatch(log, / ERROR /);
  }
  return { url, stop };
}

export const startBrowser = () => chromium.launch({ executablePath: process.env.CHROMIUM });

/** A new visitor's tab. The test fails on any script error, or any request to another host. */
export async function visit(test, browser, server, address = '') {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, reducedMotion: 'reduce' });
  page.setDefaultTimeout(PATIENCE);
  const trouble = [];
  page.on('pageerror', (error) => trouble.push(error.stack));
  page.on('console', (line) => /Content Security Policy/.test(line.text()) && trouble.push(line.text()));
  page.on('request', (request) => {
    if (/^http/.test(request.url()) && !request.url().startsWith(server.url)) {
      trouble.push(`fetched ${request.url()}`);
    }
  });
  page.on(
    'dialog',
    (dialog) => (dialog.type() === 'confirm' || trouble.push(dialog.message())) && dialog.accept(),
  );
  test.after(async () => {
    await page.close();
    assert.deepEqual(trouble, []);
  });
  await page.goto(server.url + address);
  return page;
}

/** Posts a job and waits up to `wait` seconds for its end. Resolves to its id. */
export async function post(server, job, wait = 60) {
  const headers = { 'Content-Type': 'application/json', Prefer: `wait=${wait}` };
  const response = await fetch(`${server.url}v1/inversions`, {
    method: 'POST',
    headers,
    body: JSON.stringify(job),
  });
  const status = await response.json();
  assert.equal(response.status, 202, status.detail);
  return status.id;
}

/** Waits until a report has loaded all of its parts and drawn its charts, none of which failed. */
export async function settled(page, landmark = '#downloads') {
  await page.locator(`${landmark}, main .fault`).first().waitFor();
  await page.waitForFunction(() => !document.querySelector('.waiting, backwind-chart:not(:has(canvas))'));
  assert.deepEqual(await page.locator('main .fault').allTextContents(), []);
}

/** The cells of the table row that `heading` begins. */
export const cells = (page, section, heading) =>
  page
    .locator(`${section} tr`, { has: page.getByRole('rowheader', { name: heading, exact: true }) })
    .first()
    .locator('td')
    .allTextContents();

/** The ECharts option of the first chart in a section. */
export const drawn = (page, section) =>
  page
    .locator(`${section} backwind-chart`)
    .first()
    .evaluate((chart) => JSON.parse(JSON.stringify(chart.echarts.getOption())));

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run()');
  assert.deepEqual(
    violations.map(({ help, nodes }) => `${help}: ${nodes[0].html}`),
    [],
  );
}

export async function screenshot(page, name, options = { fullPage: true }) {
  if (process.env.SCREENSHOTS) {
    await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`), ...options });
  }
}

/** Executes Swagger UI's own example of a job, and resolves to the status that it shows. */
export async function executeInSwagger(page) {
  const operation = page.locator('#operations-Inversions-submitInversion');
  await operation.locator('.opblock-summary-control').click();
  await operation.getByRole('button', { name: 'Execute' }).click();
  return JSON.parse(await operation.locator('.live-responses-table .highlight-code pre').textContent());
}
