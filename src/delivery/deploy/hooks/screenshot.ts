// Runs inside a sandbox: screenshot BROWSER PAGE…
// Photographs each page into $RATCHET_EVIDENCE, and fails where one does not load or answers with an error.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type * as Playwright from 'playwright-core';
import { messageOf } from '../../../base/errors.ts';

const [, self = '', executablePath, ...pages] = process.argv;
const { RATCHET_EVIDENCE: folder = '.', RATCHET_URL: origin = '', http_proxy: server, no_proxy: bypass } = process.env;

const QUIET = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
const CONNECT_TRIES = 60;
const IDLE_MS = 5000;

/** The shell's status for a program that cannot start: no fault of the app's. */
const CANNOT_START = 127;

/** A server that the step itself has just started may not listen yet. */
async function visit(page: Playwright.Page, url: string): Promise<Playwright.Response | null> {
  for (let tries = 1; ; tries++) {
    try {
      return await page.goto(url);
    } catch (error) {
      if (tries === CONNECT_TRIES || !messageOf(error).includes('ERR_CONNECTION_REFUSED')) throw error;
      await sleep(500);
    }
  }
}

async function photograph(browser: Playwright.Browser, target: string, index: number): Promise<void> {
  const url = target.startsWith('/') ? origin + target : target;
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  page.on('pageerror', ({ message }) => process.stdout.write(`${url} throws: ${message}\n`));
  const status = (await visit(page, url))?.status() ?? 200;
  // A page that polls is never idle, and is photographed as it is by then.
  await page.waitForLoadState('networkidle', { timeout: IDLE_MS }).catch(() => undefined);
  const name = new URL(url).pathname.replace(/\W+/g, '-').replace(/^-|-$/g, '').slice(0, 50) || 'home';
  await page.screenshot({ path: join(folder, `${index + 1}-${name}.png`), fullPage: true, animations: 'disabled' });
  await page.close();
  process.stdout.write(`${url} answers ${status}\n`);
  if (status >= 400) process.exitCode = 1;
}

async function main(): Promise<void> {
  let browser: Playwright.Browser | undefined;
  try {
    // Playwright finds its own files by path, so the build copies it here and does not bundle it.
    const { chromium } = createRequire(self)('./playwright/index.js') as typeof Playwright;
    browser = await chromium.launch({ executablePath, args: QUIET, proxy: server ? { server, bypass } : undefined });
    for (const [index, target] of pages.entries()) await photograph(browser, target, index);
  } catch (error) {
    process.stderr.write(`${messageOf(error)}\n`);
    process.exitCode = browser ? 1 : CANNOT_START;
  }
  await browser?.close();
}

void main();
