import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { list, paragraphs } from '../../src/base/markdown.ts';
import { markerOf } from '../../src/delivery/markers.ts';
import { cell, code, fenced, fitted, inert } from '../../src/delivery/markup.ts';
import { meets } from '../../src/delivery/merge-status/required.ts';

const PIECES = ['@ann', 'fixes #2', '<!--', '<img>', '`', '```', '~~~', '\\', '|', '\n', ' ', '😀', '`ratchet:status`'];
const words = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(''));
const SEEDED = { seed: 5, numRuns: 400 };

/** What a forge acts on: the rendered text outside code. */
function expectHarmless(markdown) {
  const live = marked.parse(markdown).replace(/<code[^]*?<\/code>/g, ' ');
  expect(live).not.toMatch(/(?<![a-z\d])@ann|\bfixes #2|<!--|<img/);
  return live;
}

test.each([
  ['a fence', fenced],
  ['code', (text) => `It says ${code(text)}.`],
  ['a cell', (text) => `| a |\n| --- |\n| ${cell(text)} |`],
  ['a criterion', (text) => list([`[ ] ${inert(text.replaceAll('\n', ' '))}`])],
])('no text in %s mentions, closes, hides or marks anything', (_name, show) => {
  fc.assert(
    fc.property(words, (text) => {
      expect(expectHarmless(paragraphs(show(text), 'After.'))).toContain('<p>After.</p>');
      expect(markerOf(show(text))).toBeUndefined();
    }),
    SEEDED,
  );
});

test('a criterion keeps its emphasis, its code and its links to items', () => {
  expect(inert('**Only** `@scope/a<b>` fixes team/app#2, as in #3')).toBe(
    '**Only** `@scope/a<b>` fixes issue team/app#2, as in #3',
  );
});

test('a text that is cut anywhere fits, is whole characters, and lets nothing out of its code', () => {
  fc.assert(
    fc.property(words, words, fc.integer({ min: 50, max: 200 }), (a, b, maxLength) => {
      const whole = paragraphs(fenced(a), `It says ${code(b)}.`, fenced(b));
      const shown = fitted(whole, maxLength);
      expect([shown.length <= maxLength, shown.isWellFormed()]).toEqual([true, true]);
      expect(shown === whole).toBe(whole.length <= maxLength);
      expect(expectHarmless(paragraphs(shown, 'After.'))).toContain('<p>After.</p>');
    }),
    SEEDED,
  );
});

test.each([
  ['ratchet/verify', 'ratchet/*', true],
  ['ratchet/verify', '*', true],
  ['CI / test (pull_request)', 'CI / * (pull_request)', true],
  ['test [linux]', 'test [linux]', true],
  ['CI / test pull_request', 'CI / * (pull_request)', false],
  ['lint', '!test', false],
  ['lint', '(lint|test)', false],
  ['lint', '', false],
])('the status %j meets the required check %j: %s', (status, required, expected) => {
  expect(meets(status, required)).toBe(expected);
});
