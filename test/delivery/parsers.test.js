// The small formats of the queue, each against text that it did not expect.
import { createHmac } from 'node:crypto';
import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { choicesIn } from '../../src/delivery/deploy/steps/decide.ts';
import { branchesIn } from '../../src/delivery/hook/push.ts';
import { markerOf, withMarker } from '../../src/delivery/markers.ts';
import { fenced } from '../../src/delivery/markup.ts';
import { meets } from '../../src/delivery/merge-status/required.ts';
import { isOverdue, pendingState } from '../../src/delivery/merge-status/status.ts';
import { orderOf, planKeyIn } from '../../src/delivery/orders.ts';
import { parsePlan } from '../../src/delivery/plans/parse.ts';
import { numberOf, planNameOf } from '../../src/delivery/plans/plan.ts';
import { checkDelivery } from '../../src/delivery/serve/webhooks.ts';
import { stamped, standingOf } from '../../src/delivery/skills/stamp.ts';
import { designText, partsOf } from '../../src/delivery/threads/design.ts';
import { withoutMailTail } from '../../src/delivery/threads/mail.ts';
import { itemInKey } from '../../src/delivery/threads/mentions.ts';
import { whyTooBig } from '../../src/delivery/threads/size.ts';
import { proposalText } from '../../src/delivery/work/proposal.ts';

const PIECES = ['\n', '\n\n', ' ', '```', '~~~', '`', '<!--', '> ', '- [ ] ', '# ', 'word', 'é😀', '`ratchet:plan:x`'];
const markdown = fc.array(fc.constantFrom(...PIECES), { maxLength: 20 }).map((pieces) => `a${pieces.join('')}z`);
const word = fc.stringMatching(/^[a-z]{1,8}$/);
const ends = fc.constantFrom('\n', '\r\n');

/** `drawn` are the arbitraries, and then what must hold of them. */
const holds = (...drawn) => fc.assert(fc.property(...drawn), { seed: 1 });

test('a marker is read from the last line alone, and not once it is quoted or answered', () => {
  holds(markdown, word, ends, (text, key, end) => {
    const body = withMarker(text, key);
    expect(markerOf(`${body}\n`.replaceAll('\n', end))).toBe(key);
    expect([body.replace(/^/gm, '> '), `${body}\n${text}`].map(markerOf)).toEqual([undefined, undefined]);
  });
});

test('a plan’s path gives its name and number, and its item gives back a key that fits a ref and is no mention’s', () => {
  const rest = fc.oneof(word, fc.constantFrom('item-1', 'Café au lait', 'a..b', 'x.lock', '`', '等'));
  holds(fc.option(fc.nat(9999), { nil: undefined }), rest, markdown, (number, slug, body) => {
    const name = number === undefined ? slug : `${String(number).padStart(4, '0')}-${slug}`;
    const paths = ['plan', 'plan/done', 'plan/notes'].map((folder) => `${folder}/${name}.md`);
    expect([...paths.map(planNameOf), numberOf(name)]).toEqual([name, name, undefined, number]);
    const { key, card } = orderOf({ ...parsePlan(body, paths[0], name), blockedBy: [] }, 4000);
    expect([planKeyIn(card.body), itemInKey(key)]).toEqual([expect.stringMatching(/^[a-z\d-]+$/), undefined]);
    expect(planKeyIn(card.body)).toBe(key);
  });
});

test('a design and its plans read back from their comment as they were written', () => {
  holds(markdown, fc.array(markdown, { maxLength: 3 }), ends, (design, plans, end) => {
    expect(partsOf(designText('Lead.', design, plans).replaceAll('\n', end))).toEqual([design, ...plans]);
  });
});

test('a split gives one plan for each heading, or else for each entry of its list', () => {
  const marks = fc.constantFrom('# ', '- ', '* [ ] ', '1. ');
  const claim = { order: { priority: 'low', blockedBy: [] }, line: { files: { entries: new Map() } } };
  holds(fc.array(word, { minLength: 1, maxLength: 4 }), marks, (words, mark) => {
    const text = proposalText(claim, `Too big.\n\n${words.map((title) => `${mark}do ${title}\n`).join('')}`);
    const titles = partsOf(text).map((plan) => parsePlan(plan, 'plan/a.md', 'a').title);
    expect(titles).toEqual(words.map((title) => `do ${title}`));
  });
});

test('what a mail program adds is dropped, and no line that a person typed above or below it', () => {
  const tails = fc.subarray(['Sent from my iPhone', 'On 2 Jan 2027, 10:12, <bot@example.com> wrote:\n> a\n>\n> b']);
  const typed = fc.array(word, { minLength: 1, maxLength: 4 }).map((words) => words.join('\n'));
  holds(typed, tails, word, (text, tail, more) => {
    const mail = [text, ...tail].join('\n\n');
    expect([withoutMailTail(mail), withoutMailTail(`${mail}\n${more}`)]).toEqual([text, `${mail}\n${more}`]);
  });
});

test('the size rule counts the words of a request exactly, whatever is pasted into it', () => {
  holds(fc.array(word), markdown, (words, log) => {
    const isBig = (limit) =>
      !!whyTooBig({ words: limit, criteria: 0, labels: [] }, `${fenced(log)}\n${words.join(' ')}`, []);
    expect([isBig(words.length - 1), isBig(words.length)]).toEqual([true, false]);
  });
});

test('a step is skipped only by a note whose first word says so', () => {
  const first = fc.constantFrom('skip', 'Skip', 'run', 'RUN', 'skipping', 'not skip');
  holds(first, fc.constantFrom('', '**', '`'), fc.constantFrom(': ', ' - ', '\n'), word, (verb, mark, gap, reason) => {
    const { visual } = choicesIn({ 'step-visual': `${mark}${verb}${mark}${gap}${reason}\nskip` });
    expect(visual).toEqual(verb.length > 4 ? undefined : { isSkip: verb.length === 4, reason });
  });
});

test('installed text is current, outdated or edited, whatever a formatter did to its spacing', () => {
  holds(markdown, word, ends, (text, more, end) => {
    const installed = stamped(text).replaceAll('\n', end);
    const standings = [
      standingOf(installed, text),
      standingOf(installed, text + more),
      standingOf(more + installed, text),
    ];
    expect(standings).toEqual(['current', 'outdated', 'edited']);
  });
});

test('a required check is met by its own name or a star after its start, and by no longer name', () => {
  const part = fc.oneof(word, fc.constantFrom(' (', ')', ' / ', ', ', '+', '|', '.', '"', '!', '$', '^'));
  const name = fc.array(part, { maxLength: 5 }).map((parts) => `ci${parts.join('')}x`);
  holds(name, name, (start, rest) => {
    const met = [
      meets(start, start),
      meets(start + rest, `${start}*`),
      meets(start + rest, start),
      meets('x', `${start}*`),
    ];
    expect(met).toEqual([true, true, false, false]);
  });
});

test('a pending status is overdue some time after the deadline that it names, and never before', () => {
  holds(fc.integer({ min: 0, max: 4e12 }), (nowMs) => {
    const status = { name: 'ratchet/verify', ...pendingState(nowMs) };
    expect([120, 126].map((minutes) => isOverdue(status, nowMs + minutes * 60_000))).toEqual([false, true]);
  });
});

test('a push’s lines give every branch that it writes, and no tag or deletion', () => {
  const id = fc.stringMatching(/^[1-9a-f]{40}$/);
  const branch = fc.oneof(word, fc.constantFrom('a/refs/heads/b', 'café', 'no\u00A0break'));
  const line = fc.record({ head: fc.oneof(id, fc.constant('0'.repeat(40))), branch, pushed: id, isTag: fc.boolean() });
  holds(fc.array(line, { maxLength: 4 }), fc.constantFrom('HEAD', 'main@{1 day ago}'), (lines, source) => {
    const input = lines.map(
      (at) => `${source} ${at.head} refs/${at.isTag ? 'tags' : 'heads'}/${at.branch} ${at.pushed}\n`,
    );
    expect(lines.filter(({ head, isTag }) => !isTag && head[0] !== '0')).toMatchObject(branchesIn(input.join('')));
  });
});

test('a delivery is taken with the secret alone, in each forge’s form and however its body arrives', async () => {
  const sign = (secret, chunks) => createHmac('sha256', secret).update(Buffer.concat(chunks)).digest('hex');
  const forms = fc.constantFrom(
    (...signed) => ({ 'x-hub-signature-256': `sha256=${sign(...signed)}` }),
    (...signed) => ({ 'x-gitea-signature': sign(...signed) }),
    (...signed) => ({ 'x-forgejo-signature': sign(...signed) }),
    (secret) => ({ authorization: `Basic ${Buffer.from(`any:${secret}`).toString('base64')}` }),
  );
  const bodies = fc.array(fc.uint8Array().map((bytes) => Buffer.from(bytes)));
  const property = fc.asyncProperty(fc.string({ minLength: 1 }), bodies, forms, async (secret, chunks, form) => {
    const check = (headers) => checkDelivery(Object.assign(Readable.from(chunks), { headers }), secret);
    const sent = [form(secret, chunks), form(`${secret}:`, chunks), form(secret.slice(1), chunks), {}];
    expect(await Promise.all(sent.map(check))).toEqual([202, 401, 401, 401]);
  });
  await fc.assert(property, { seed: 1, numRuns: 50 });
});
