import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import {
  assertAccessible,
  cells,
  drawn,
  executeInSwagger,
  post,
  screenshot,
  settled,
  startBrowser,
  startServer,
  visit,
} from './harness.js';
import {
  design,
  disagreeing,
  laborious,
  long,
  named,
  twoReadings,
  withCoordinates,
  withSectors,
} from './jobs.js';

/** In Gg/yr, as examples/methane/make.py prints them. */
const TRUE_TOTALS = { Netherlands: 511, Belgium: 188, Germany: 1004, Czechia: 274, Poland: 1522 };

let server;
let browser;
before(async () => ([server, browser] = await Promise.all([startServer(), startBrowser()])));
after(() => Promise.all([server.stop(), browser.close()]));

async function reportOf(t, job) {
  const page = await visit(t, browser, server, `#/jobs/${await post(server, job)}`);
  await settled(page);
  return page;
}

async function press(page, role, name, key = 'Enter') {
  await page.getByRole(role, { name, exact: true }).first().focus();
  await page.keyboard.press(key);
}

test('a first visitor runs the example by keyboard and gets its whole report', async (t) => {
  const page = await visit(t, browser, server);
  await page.getByText('No jobs yet').waitFor();
  await assertAccessible(page);
  while ((await page.locator(':focus').allTextContents())[0] !== 'Run the example') {
    await page.keyboard.press('Tab');
  }
  await page.keyboard.press('Enter');
  await settled(page);
  await screenshot(page, 'example');
  assert.match(await page.locator('#findings').textContent(), /Luxembourg/);

  assert.equal(await page.locator('.heading .badge').textContent(), 'succeeded');
  for (const [country, truth] of Object.entries(TRUE_TOTALS)) {
    const [mean, sd] = (await cells(page, '#totals', country))[1]
      .replaceAll(',', '')
      .split(' ± ')
      .map(Number);
    assert.ok(sd < 0.15 * truth && Math.abs(mean - truth) < 3 * sd, `${country} is ${mean} ± ${sd}`);
  }
  for (const [section, charts] of Object.entries({
    totals: 1,
    maps: 4,
    series: 3,
    diagnostics: 1,
    convergence: 4,
  })) {
    assert.equal(await page.locator(`#${section} backwind-chart`).count(), charts, section);
  }
  const axes = await page.locator('backwind-chart').evaluateAll((charts) =>
    charts
      .flatMap(({ echarts }) => [echarts.getOption().xAxis[0], echarts.getOption().yAxis[0]])
      .filter((axis) => axis.type !== 'category')
      .map((axis) => axis.name),
  );
  assert.deepEqual(
    axes.filter((name) => !/\(.+\)/.test(name) || /no units/.test(name)),
    [],
  );
  await assertAccessible(page);

  await press(page, 'button', 'Next sites');
  assert.deepEqual(await page.locator('#series h3').allTextContents(), ['Heath', 'Plain', 'Ridge']);

  for (const [name, start] of [
    ['Everything (netCDF)', 'HDF'],
    ['PARIS flux', 'HDF'],
    ['PARIS concentration', 'HDF'],
    ['Job and data (zip)', 'PK'],
    ['Download array', 'NUMPY'],
  ]) {
    const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'button', name)]);
    assert.match(readFileSync(await download.path(), 'latin1').slice(0, 8), new RegExp(start), name);
  }
});

test('faults stand next to their fields, and the corrected job runs with its file', async (t) => {
  const page = await visit(t, browser, server, '#/new');
  const good = {
    ...twoReadings('Uploaded'),
    observations: { values: { file: 'y.csv', variable: 'y' }, sd: 1 },
  };
  const bad = { ...good, priors: { x: { distribution: 'normal', mean: 1, sd: -1 } }, engine: 'fast' };
  const file = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
  await page
    .locator('input[type=file]')
    .setInputFiles([file('job.json', JSON.stringify(bad)), file('y.csv', 'y\n3\n5\n')]);
  await page.waitForFunction(() => document.querySelector('textarea').value);
  await press(page, 'button', 'Submit');
  await page.getByText('Not accepted: 2 faults').waitFor();
  assert.deepEqual(await page.locator('.faulty:has(> .fault) > code').allTextContents(), [
    '"sd": -1',
    '"engine": "fast"',
  ]);
  await assertAccessible(page);
  await screenshot(page, 'faults');

  await page.getByLabel('Job', { exact: true }).fill('{"name": ');
  await press(page, 'button', 'Submit');
  await page.getByText('Not accepted: 1 fault').waitFor();

  await page.getByLabel('Job', { exact: true }).fill(JSON.stringify(good));
  await press(page, 'button', 'Submit');
  await settled(page);
  assert.deepEqual((await cells(page, '#totals', 'all')).slice(0, 4), [
    '10 ± 10',
    '30.0 ± 5.8',
    '18.7 to 41.3',
    '42%',
  ]);
});

test('the list shows progress, and cancels and deletes', async (t) => {
  const page = await visit(t, browser, server);
  const id = await post(server, laborious('Endless', {}), 0);
  const row = page.getByRole('row', { name: /Endless/ });
  await row.getByText(/[1-9]\d*%/).waitFor();
  await screenshot(page, 'list');
  await press(page, 'button', 'Cancel Endless');
  await row.getByText('cancelled').waitFor();
  await assertAccessible(page);
  await press(page, 'button', 'Delete Endless');
  await row.waitFor({ state: 'detached' });
  assert.equal((await fetch(`${server.url}v1/inversions/${id}`)).status, 404);
});

test('an unconverged report says so first', async (t) => {
  const page = await reportOf(t, laborious('Cut short', { maxSeconds: 0.1 }));
  assert.match(await page.getByRole('alert').textContent(), /did not converge/);
});

test('a site is left out by sampling again where reweighting is unreliable', async (t) => {
  const page = await reportOf(t, disagreeing);
  // On a slow machine the refits wait to be asked for.
  for (const refit of await page.getByRole('button', { name: 'Sample again without each site' }).all()) {
    await refit.click();
    await settled(page);
  }
  const [estimate, , method] = await cells(page, '#diagnostics', 'Without A');
  assert.match(method, /^sampled again/);
  assert.ok(Math.abs(parseFloat(estimate) - 50) < 0.5, estimate);
});

test('jobs are compared on their totals', async (t) => {
  await post(server, twoReadings('Low prior', 1));
  await post(server, twoReadings('High prior', 4));
  const page = await visit(t, browser, server);
  await press(page, 'checkbox', 'Compare Low prior', 'Space');
  await press(page, 'checkbox', 'Compare High prior', 'Space');
  await press(page, 'button', 'Compare ticked jobs');
  await settled(page, '.beside');
  assert.equal((await cells(page, 'main', '1. Low prior'))[1], '30.0 ± 5.8');
  assert.equal((await cells(page, 'main', '2. High prior'))[1], '40.0 ± 5.8');
  await screenshot(page, 'compare');
});

test('a network design shows what each site does to the uncertainty', async (t) => {
  const page = await reportOf(t, design);
  assert.equal((await cells(page, '#diagnostics', 'As solved'))[0], '± 7.1');
  assert.deepEqual(await cells(page, '#diagnostics', 'Without A'), ['± 10', '+41%', 'exact']);
  assert.deepEqual(await cells(page, '#diagnostics', 'With B'), ['± 5.8', '−18%', 'exact']);
  await screenshot(page, 'design');
});

test('coordinates give maps, across the date line, that the keyboard can read', async (t) => {
  const page = await reportOf(t, withCoordinates());
  await page.locator('#maps select').selectOption({ index: 1 });
  await page.locator('#maps backwind-chart').first().focus();
  for (const key of ['ArrowUp', 'ArrowRight', 'ArrowRight', 'ArrowRight']) {
    await page.keyboard.press(key);
  }
  assert.match(
    await page.locator('.readout').textContent(),
    /^52°N, −179°E · Posterior mean 3 g\/s.*Change from the prior 2 g\/s · Uncertainty reduction 100/,
  );
});

test('a grid is mapped by period and sector', async (t) => {
  const page = await reportOf(t, withSectors());
  async function readout() {
    await settled(page);
    await page.locator('#maps backwind-chart').first().press('ArrowUp');
    return page.locator('.readout').textContent();
  }
  assert.match(await readout(), /^51°N.*Posterior flux 40 nmol/);
  await page.getByLabel('Period').selectOption({ index: 1 });
  await page.getByLabel('Sector').selectOption('Mines');
  assert.match(await readout(), /Posterior flux 60 nmol/);
});

test('100,000 observations are thinned without losing a peak, and zoom to single rows', async (t) => {
  const page = await reportOf(t, long(100_000));
  const observed = async () =>
    (await drawn(page, '#series')).series.find((series) => series.type === 'scatter').data;
  const thinned = await observed();
  assert.ok(thinned.length < 3000, `${thinned.length} points`);
  assert.deepEqual(
    thinned.filter(([, value]) => value > 13),
    [[Date.UTC(2010, 0, 1, 54_321), 99]],
  );
  await screenshot(page, 'long');
  const plot = page.locator('#series backwind-chart');
  await plot.dragTo(plot, { sourcePosition: { x: 200, y: 100 }, targetPosition: { x: 400, y: 100 } });
  assert.ok((await observed()).every(([, value]) => value < 13));
  await page
    .getByRole('button', { name: /^Zoom in/ })
    .first()
    .focus();
  for (let presses = 0; presses < 8; presses++) {
    await page.keyboard.press('+');
  }
  const close = await observed();
  assert.equal(close.at(-1)[0] - close[0][0], (close.length - 1) * 3_600_000);
});

test('users’ names stay text, in tooltips too', async (t) => {
  const text = '<img src=x onerror=alert(1)>{a}';
  const page = await reportOf(t, named(text));
  assert.equal(await page.locator('h1').textContent(), text);
  assert.deepEqual(await page.locator('#series h3').allTextContents(), [text, '__proto__']);
  for (const chart of await page.locator('backwind-chart').all()) {
    const { width } = await chart.boundingBox();
    await chart.hover({ position: { x: 0.7 * width, y: 70 } });
    await chart.locator('.tip').waitFor();
  }
  assert.equal(await page.locator('#totals .tip strong').textContent(), `all[${text}]`);
  assert.equal(await page.locator('main img').count(), 0);
  await press(page, 'link', 'Jobs');
  await page.getByRole('link', { name: text }).waitFor();
  assert.equal(await page.locator('main img').count(), 0);
});

test('Swagger UI, by the page’s link, executes a job', async (t) => {
  const page = await visit(t, browser, server);
  await press(page, 'link', 'Swagger UI');
  assert.equal((await executeInSwagger(page)).status, 'succeeded');
});
