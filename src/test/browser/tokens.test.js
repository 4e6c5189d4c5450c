import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';
import { executeInSwagger, startBrowser, startServer, visit } from './harness.js';

const [first, second] = [randomUUID(), randomUUID()];
let server;
let browser;
before(
  async () =>
    ([server, browser] = await Promise.all([startServer(`first:${first},second:${second}`), startBrowser()])),
);
after(() => Promise.all([server.stop(), browser.close()]));

async function enter(page, token) {
  await page.getByRole('dialog').getByLabel('Token', { exact: true }).fill(token);
  await page.keyboard.press('Enter');
}

test('the page asks for a token, runs the example with it, and hides it from another owner', async (t) => {
  const page = await visit(t, browser, server);
  await enter(page, 'wrong');
  await page.getByText('did not accept that token').waitFor();
  await enter(page, first);
  await page.getByRole('button', { name: 'Run the example' }).click();
  await page.locator('#totals canvas').waitFor();
  await page.reload();
  await page.locator('#maps canvas').first().waitFor();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: 'Summary (CSV)' }).click(),
  ]);
  assert.match(readFileSync(await download.path(), 'utf8'), /Netherlands/);

  await page.getByRole('button', { name: 'Forget token' }).click();
  await enter(page, second);
  await page.locator('main .fault').waitFor();
  assert.equal(await page.locator('#totals').count(), 0);
  await page.getByRole('link', { name: 'Jobs' }).click();
  await page.getByText('No jobs yet').waitFor();
});

test('Swagger UI executes a job with a token', async (t) => {
  const page = await visit(t, browser, server, 'swagger-ui.html');
  await page.getByRole('button', { name: 'Authorize' }).first().click();
  await page.locator('.modal-ux input').fill(first);
  await page.getByRole('button', { name: 'Apply credentials' }).click();
  await page.locator('.modal-ux .btn-done').click();
  assert.equal((await executeInSwagger(page)).status, 'succeeded');
});
