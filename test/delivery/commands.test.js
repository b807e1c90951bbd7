import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withMarker } from '../../src/delivery/markers.ts';
import { commandBody } from '../../src/delivery/threads/ask.ts';
import { decisionWords, parseCommand } from '../../src/delivery/threads/command.ts';
import { commandsIn } from '../../src/delivery/threads/commands.ts';
import { WORDINGS } from './wordings.js';

describe('a command', () => {
  test.each([
    ['@ratchet the export is empty. Fix it.', 'implement', 'the export is empty. Fix it.'],
    ['\r\n @Ratchet, could you please REFINE: the ask', 'refine', 'the ask'],
    ['@ratchet **reject** - wrong colour', 'reject', 'wrong colour'],
    ['**@ratchet** **Reject:** wrong colour', 'reject', 'wrong colour'],
    ['@ratchet LGTM!', 'accept', ''],
    ['@ratchet accept this, thanks', 'accept', 'this, thanks'],
    ['@ratchet accept: looks right', 'accept', 'looks right'],
    ['@ratchet accept uppercase too', 'implement', 'accept uppercase too'],
    ['@ratchet designer names are cut off', 'implement', 'designer names are cut off'],
    ['@ratchet reject-on-empty is ignored', 'implement', 'reject-on-empty is ignored'],
    ['@ratchet <!-- accept --> fix it', 'implement', 'fix it'],
    ['@ratchet `<!--` breaks it\n```\n<!-- a -->\n```\n<!-- b', 'implement', '`<!--` breaks it\n```\n<!-- a -->\n```'],
  ])('%j is %s', (body, verb, text) => expect(parseCommand(body)).toEqual({ verb, text }));

  test.each(Object.entries(WORDINGS))('is %s only where its wording says so', (verb, texts) => {
    expect(texts.filter((text) => parseCommand(`@ratchet ${text}`).verb !== verb)).toEqual([]);
  });

  test.each([
    'ask @ratchet',
    '> @ratchet fix it',
    '`@ratchet reject` reverts it',
    '@ratchet-bot fix it',
    '@ratchet/team look',
    '@ratchet x\n\n`ratchet:status`',
  ])('%j is none', (body) => expect(parseCommand(body)).toBeUndefined());

  test('keeps the end of the longest comment that GitHub takes', () => {
    expect(parseCommand(`@ratchet ${'x '.repeat(32_760)}the end`).text).toMatch(/the end$/);
  });

  test('reads the same in any case, spacing and line ending', () => {
    const property = fc.property(
      fc.constantFrom(...Object.values(WORDINGS).flatMap((texts) => texts.filter((text) => !/\n./.test(text)))),
      fc.constantFrom(' ', '  ', '\t', '\u00A0'),
      fc.constantFrom('', ' ', '\r\n'),
      (text, space, end) => {
        const typed = `@ratchet ${text}`.toUpperCase().replaceAll(' ', space).replaceAll('\n', '\r\n') + end;
        expect(parseCommand(typed).verb).toBe(parseCommand(`@ratchet ${text}`).verb);
      },
    );
    fc.assert(property, { seed: 3, numRuns: 300 });
  });

  test('is no yes once any other word stands anywhere in it', () => {
    const stranger = fc.oneof(
      fc.stringMatching(/^[a-zé]{0,4}[qя等][a-z]{0,4}$/),
      fc.constantFrom('?', '🤔', '…', 'if', 'not'),
    );
    const yes = fc.constantFrom(...WORDINGS.accept.filter((text) => !/[\n<]/.test(text)));
    const property = fc.property(yes, stranger, fc.nat(), fc.constantFrom(' ', ', ', '\n\n'), (text, word, at, gap) => {
      const words = text.split(' ');
      const typed = words.toSpliced(at % (words.length + 1), 0, word).join(gap);
      expect(parseCommand(`@ratchet ${typed}`).verb).not.toBe('accept');
    });
    fc.assert(property, { seed: 3, numRuns: 500 });
  });

  test.each(['lgtm?', 'reject?', 'lgtm, wait for Bob', 'approved, after the release', 'thanks'])(
    '%j asks for no code, even as a thread’s first',
    (text) => expect(parseCommand(`@ratchet ${text}`, 'start').verb).toBe('unclear'),
  );

  test('that `reject --reason` posts is a rejection, whatever the reason', () => {
    const piece = fc.constantFrom(
      'names too',
      'if',
      '?',
      '\n',
      '`ratchet:status`',
      '<!--',
      '```',
      '@ratchet accept',
      ' ',
    );
    const property = fc.property(fc.array(piece), (pieces) => {
      const body = commandBody({ maxBodyLength: 1000 }, decisionWords('reject', pieces.join('')));
      expect(parseCommand(body).verb).toBe('reject');
    });
    fc.assert(property, { seed: 3, numRuns: 300 });
  });
});

describe('in its thread', () => {
  const says = (text, more) => ({ author: 'person', body: `@ratchet ${text}`, ...more });
  const posts = (key, author = 'bot') => ({ author, body: withMarker('Words.', key) });

  test.each([
    ['nothing is there to decide on yet', [says('reject duplicates')], ['implement']],
    [
      'it may narrow a request',
      [says('reject if it is empty'), says('retry after a timeout')],
      ['implement', 'implement'],
    ],
    ['it may name a header', [says('Accept: header is missing')], ['implement']],
    ['something is', [posts('deployed-2'), says('reject duplicates')], ['unclear']],
    ['a person was called', [posts('hold-3'), says('retry use CSV'), says('retry uploads')], ['retry', 'implement']],
    ['a stranger pretends so', [posts('hold-3', 'stranger'), says('retry uploads')], ['implement']],
    ['it was edited', [says('accept', { editedMs: 1 }), says('reject', { editedMs: 1 })], ['unclear', 'reject']],
    ['a stranger gives it', [says('reject', { author: 'stranger' })], []],
  ])('where %s', (_name, remarks, verbs) => {
    expect(commandsIn(remarks, { writers: new Set(['person']), self: 'bot' }, 'start').map(({ verb }) => verb)).toEqual(
      verbs,
    );
  });
});
