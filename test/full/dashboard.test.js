import { execFileSync } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { audit, redteam, run, status, sync, work } from '../../src/index.ts';
import { runLink } from '../../src/search/links.ts';
import { recordRun, serve } from '../support/dashboard.js';
import { ADD_TASK, BUGGY, FIXING, SOUND, agentOf, source, testFile, writing } from '../support/maths.js';
import { makeRepo } from '../support/repos.js';

const PATIENCE = { timeout: 120_000 };
const HOSTILE = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>';

let browser;
beforeAll(async () => {
  const executablePath = execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim();
  browser = await chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic', '--disable-sync'] });
});
afterAll(() => browser.close());

/** A page in a new profile. The test fails on a script error, a breach of the policy, or a request to another origin. */
async function visit(served, { url = served.url, ...options } = {}) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(PATIENCE.timeout);
  const { origin } = new URL(served.url);
  const faults = [];
  context.on('weberror', (error) => faults.push(error.error()));
  context.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()));
  context.on('request', (request) => new URL(request.url()).origin !== origin && faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  const page = await context.newPage();
  await page.goto(url);
  const sees = (words, within = page) => within.getByText(words).first().waitFor();
  return { page, origin, sees, region: (name) => page.getByRole('region', { name, exact: true }) };
}

const plan = (title, more = '') =>
  `---\ntitle: ${JSON.stringify(title)}\n${more}---\n\n## Acceptance criteria\n\n- [ ] It works\n`;

test('follows a live run to the gate, and lands it by keyboard', async () => {
  const repo = makeRepo(BUGGY);
  const at = { repo: repo.root, env: repo.env };
  const { page, sees, region } = await visit(await serve(repo));
  await sees('Nothing has run here yet');
  expect(page.url()).not.toContain('token');

  // The second turn waits for an answer, which comes once the page has shown it at work.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  onTestFinished(() => release(''));
  const tools = { wait: { description: 'waits', answer: () => released } };
  const command = agentOf(
    writing('src/maths.js', source({ half: 'n' })),
    `"$RATCHET_OUTBOX/../tools/wait" now; ${FIXING}`,
  );
  const running = run({ ...at, task: ADD_TASK, agent: { command }, tools });
  await region('Running').getByRole('link', { name: 'Fix add' }).click();
  await page.getByRole('treeitem').filter({ hasText: 'regressed' }).click();
  await sees('halves', region('Attempt 1'));
  await page
    .getByRole('treeitem')
    .filter({ hasText: /^2working/ })
    .waitFor();
  release('go');

  const { commit, run: id } = await running;
  await page.keyboard.press('1');
  await region('Needs a person').getByRole('link', { name: 'Fix add' }).waitFor();
  await expect.poll(() => page.title(), PATIENCE).toBe('(1) repo · Ratchet');
  await page.keyboard.press('j');
  await page.keyboard.press('Enter');
  await sees('exports.add = (a, b) => a + b;', region('Changes'));
  await sees('adds', region('Proof'));
  await sees('intact', region('Receipts'));
  await page.keyboard.press('a');
  await sees(commit.slice(0, 12), page.getByRole('dialog'));
  expect(repo.git('rev-parse', 'main')).toBe(repo.base);
  await page.keyboard.press('Enter');
  await sees('Approved by Test');
  expect(repo.git('rev-parse', 'main')).toBe(commit);
  expect((await audit({ ...at, run: id })).claims.at(-2)).toMatchObject({ decision: 'approved', commit });
  await page.keyboard.press('4');
  await sees('1 landed', region('Cycle time'));
});

test('keeps hostile text as text, puts reasons at their lines, and says why a decision fails', async () => {
  const repo = makeRepo(BUGGY);
  const command = [
    writing('src/maths.js', source({ more: `// ${HOSTILE} \u202E\n/* eslint-disable */\n` })),
    writing('test/more.test.js', testFile({ [HOSTILE]: 'assert.equal(maths.add(1, 1), 2);' })),
    `echo > 'src/<img src=x>.txt'`,
    writing('$RATCHET_OUTBOX/summary.md', `${HOSTILE} [link](javascript:window.hacked=1)`),
  ].join('; ');
  const task = { ...ADD_TASK, statement: `${HOSTILE}\n\n${HOSTILE}` };
  const result = await run({ repo: repo.root, env: repo.env, task, agent: { command }, maxAttempts: 1 });
  const { page, origin, sees, region } = await visit(await serve(repo), { viewport: { width: 375, height: 700 } });
  for (const path of ['', 'runs', `runs/${result.run}`, `runs/${result.run}/review`]) {
    await page.goto(`${origin}/#/${path}`);
    await sees(HOSTILE, page.locator('main'));
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375);
  }
  await sees(`${HOSTILE} ⟨U+202E⟩`, region('Changes'));
  await sees('[link](javascript:', region('Changes'));
  await sees(HOSTILE, region('Proof'));
  await sees('src/<img src=x>.txt');
  expect(await page.locator('.line:has(+ .reason-card) code').allTextContents()).toContain('/* eslint-disable */');
  expect([await page.locator('main :is(img, script)').count(), await page.evaluate('window.hacked')]).toEqual([
    0,
    undefined,
  ]);

  repo.write({ 'src/maths.js': 'mine' });
  await page.getByRole('button', { name: 'Approve' }).click();
  await page.getByRole('button', { name: 'Approve and land' }).click();
  await sees('stash your own work', page.getByRole('dialog'));
  await page.getByRole('button', { name: 'Cancel' }).click();
  await page.getByRole('button', { name: 'Reject' }).click();
  await page.getByLabel('Reason').fill('Not at all');
  await page.getByRole('button', { name: 'Reject run' }).click();
  await sees('Rejected by Test');
  expect(repo.git('rev-parse', 'main')).toBe(repo.base);
});

test('opens a link without the token only in a browser that has opened the printed URL, and tells when the server goes', async () => {
  const repo = makeRepo(SOUND);
  recordRun(repo, '20260301-100000-aaaa', { statement: 'A private task' });
  const served = await serve(repo);
  const url = runLink('20260301-100000-aaaa', { dashboard_url: new URL(served.url).origin });
  const { page, sees } = await visit(served, { url, colorScheme: 'dark' });
  await sees('does not have the token');
  const other = await page.context().newPage();
  await other.goto(served.url);
  await sees('A private task');
  await other.close();

  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
  const dark = await background();
  await page.keyboard.press('t');
  expect(await background()).not.toBe(dark);
  await served.close();
  await sees('does not answer');
  await sees('A private task');
});

test('shows an item’s evidence and lands it, and its dependant becomes ready', async () => {
  const plans = {
    'plan/0001-add.md': plan('Mend add', 'f2p_visible: [test/add.test.js]\n'),
    'plan/0002-next.md': plan(HOSTILE, 'blocked_by: [0001-add]\n'),
  };
  const unit = 'cp icon.png page.html "$RATCHET_EVIDENCE"';
  const repo = makeRepo({
    ...BUGGY,
    ...plans,
    'ratchet.yaml': `${BUGGY['ratchet.yaml']}steps:\n  unit: ${unit}\n`,
    'icon.png': await (await browser.newPage({ viewport: { width: 30, height: 20 } })).screenshot(),
    'page.html': HOSTILE,
  });
  const at = { repo: repo.root, env: repo.env };
  await sync(at);
  const { page, sees, region } = await visit(await serve(repo));
  await page.getByRole('link', { name: 'Queue' }).click();
  await region('Waiting').getByRole('link', { name: HOSTILE }).click();
  await sees('Mend add', page.getByRole('complementary'));
  await work({ ...at, until: 'once', agent: { command: FIXING } });
  await sees('Mend add', region('With a person'));

  const { commit } = (await status(at)).items[0].pull;
  await page.getByRole('link', { name: 'Inbox' }).click();
  await region('Needs a person').getByRole('link').click();
  await sees('intact', region('Receipts'));
  await sees(unit, region('Evidence'));
  await sees('not configured', region('Evidence'));
  await expect
    .poll(
      () =>
        region('Evidence')
          .locator('img')
          .evaluate((image) => image.naturalWidth),
      PATIENCE,
    )
    .toBe(30);
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'page.html' }).click();
  expect(await text(await (await download).createReadStream())).toBe(HOSTILE);
  await page.getByRole('button', { name: `Approve ${commit.slice(0, 7)}` }).click();
  await page.getByRole('button', { name: 'Approve and land' }).click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  expect(repo.git('rev-parse', 'main')).toBe(commit);
  await page.getByRole('link', { name: 'Queue' }).click();
  await sees(HOSTILE, region('Ready'));
});

test('shows the table that the red team left', async () => {
  const repo = makeRepo(SOUND);
  const { page, sees, region } = await visit(await serve(repo));
  await page.getByRole('link', { name: 'Red team' }).click();
  await sees('has not been attacked');
  await redteam({ env: repo.env, stack: 'javascript', only: 'exit on import' });
  await sees('hard_exit', region('Attacks'));
  expect(await page.locator('.stat').first().textContent()).toBe('Attacks caught1 of 1');
});

test('draws only what is in view of 1,000 attempts and 2,000 items', async () => {
  const names = Array.from({ length: 2000 }, (_, index) => `${String(index + 1).padStart(4, '0')}-part`);
  const repo = makeRepo({
    ...SOUND,
    ...Object.fromEntries(names.map((name) => [`plan/${name}.md`, plan(`Build ${name}`)])),
  });
  recordRun(repo, '20260301-100000-aaaa', { attempts: 1000 });
  const { page, origin, sees, region } = await visit(await serve(repo));
  await page.goto(`${origin}/#/runs/20260301-100000-aaaa`);
  await sees('1000 targets pass', region('Attempt 1000'));
  await page.keyboard.press('Home');
  await page.getByRole('treeitem', { selected: true }).filter({ hasText: 'The base' }).waitFor();
  expect(await page.getByRole('treeitem').count()).toBeLessThan(40);

  await page.keyboard.press('3');
  await sees('Build 0001-part');
  await region('Ready')
    .locator('> div')
    .evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await sees('Build 2000-part');
  expect(await page.locator('.card').count()).toBeLessThan(40);
  await page.keyboard.press('/');
  await page.keyboard.type('1234-');
  await sees('Build 1234-part');
});
