import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { taskOf } from '../../src/delivery/plans/plan.ts';
import { readPlans } from '../../src/delivery/plans/committed.ts';
import { plansFrom } from '../../src/delivery/plans/read.ts';
import { composePlan } from '../../src/delivery/plans/write.ts';
import { openProject } from '../../src/project/project.ts';
import { taskFrom } from '../../src/project/task.ts';
import { openTree } from '../../src/project/tree-files.ts';
import { makeRepo } from '../support/repos.js';

const CRITERIA = '## Acceptance criteria\n\n- [ ] It exports\n- [ ] It is fast\n';
const plan = (keys, body = CRITERIA) => `---\n${keys}\n---\n\n${body}`;
const read = (files) => plansFrom(new Map(Object.entries(files)));
const exporter = (text) => read({ 'plan/0003-filter.md': plan('title: Filter'), 'plan/0007-export.md': text })[1];
const KEYS = 'title: Export\npriority: high\nblocked_by: [0003-filter]\nlabels: [ui, csv]';
const withKey = (from, to) => plan(KEYS.replace(from, to));

function faultOf(files) {
  try {
    return read(files);
  } catch ({ code, message, hint }) {
    return { code, message, hint };
  }
}

describe('plans as people type them', () => {
  it.each(
    Object.entries({
      clean: plan(KEYS),
      CRLF: plan(KEYS).replaceAll('\n', '\r\n'),
      'blank lines above': `\n\n${plan(KEYS)}`,
      'spaces after the dashes': plan(KEYS).replaceAll('---', '---  '),
      'a capital letter': withKey('high', 'High'),
      'a block list': withKey('[0003-filter]', '\n  - 0003-filter\n  -'),
      'one value for a list': withKey('[0003-filter]', '0003-filter'),
      'a list without brackets': withKey('[ui, csv]', 'ui, csv'),
      'a blocker by number': withKey('0003-filter', '3'),
      'a blocker by padded number': withKey('0003-filter', '"0003"'),
      'a blocker by file': withKey('0003-filter', 'plan/0003-filter.md'),
      'a blocker by slug, twice': withKey('0003-filter', 'Filter, 3'),
      'a comment': withKey('Export', 'Export # for now'),
      'no-break spaces': plan(KEYS, CRITERIA.replaceAll(' ', '\u00A0')),
      stars: plan(KEYS, CRITERIA.replaceAll('- [ ]', '* [ ]')),
      'ticked and empty boxes': plan(KEYS, CRITERIA.replace('[ ]', '[X]').replace('[ ]', '[]')),
      'numbers without boxes': plan(KEYS, CRITERIA.replaceAll('- [ ]', '1.')),
      'a wrapped line': plan(KEYS, CRITERIA.replace('is fast', 'is\n  fast')),
      'another heading': plan(KEYS, CRITERIA.replace('## Acceptance criteria', '### Acceptance Criteria:')),
      'a bold heading': plan(KEYS, CRITERIA.replace('## Acceptance criteria', '**Acceptance criteria**')),
      'a plain heading': plan(
        KEYS,
        `Why.\n${CRITERIA.replace('## Acceptance criteria\n', 'Acceptance criteria:')}\nNotes:\n- No`,
      ),
      'boxes alone': plan(KEYS, CRITERIA.replaceAll('- [', '[')),
      'pasted bullets': plan(
        KEYS,
        CRITERIA.replace('## Acceptance criteria\n', 'Acceptance Criteria').replaceAll('- [ ]', '•'),
      ),
      'no space after the dash': plan(KEYS, CRITERIA.replace('- [', '-[').replace('- [ ] ', '-')),
      'an indented list': plan(KEYS, CRITERIA.replaceAll('- [', '    - [')),
      'a line that leads into the list': plan(KEYS, CRITERIA.replace('\n\n', '\n\nDone when:\n')),
      'a plain heading and a line that leads into the list': plan(
        KEYS,
        CRITERIA.replace('## Acceptance criteria\n\n', 'Acceptance criteria\n\nDone when:\n'),
      ),
      'a later list': plan(KEYS, `${CRITERIA}\n## Notes\n\n- [ ] Not this\n\n---\n`),
      'a heading in fenced text': plan(KEYS, CRITERIA.replace('exports\n', 'exports\n\n```\n## Notes\n```\n\n')),
      'the title as a heading': plan(KEYS.replace('title: Export\n', ''), `# Export\n\n${CRITERIA}`),
    }),
  )('give the same result with %s', (_, text) => {
    expect(exporter(text)).toMatchObject({
      name: '0007-export',
      title: 'Export',
      priority: 'high',
      blockedBy: ['0003-filter'],
      labels: ['ui', 'csv'],
      criteria: ['It exports', 'It is fast'],
      isDraft: false,
    });
  });

  it.each(['UI: export', 'Fix #12', '[UI] Export', '`export` crashes', '1.10'])('keep the title %s', (title) => {
    expect(exporter(plan(`title: ${title}`)).title).toBe(title);
  });

  it.each([
    'Some day.',
    'We have yet to agree on the\nacceptance criteria.\n\n- Who asks for it?\n',
    '## Acceptance criteria\n\n*To be decided*, see [x](y).\n',
    '## Acceptance criteria\n\n- [ ]\n',
    `\`\`\`md\n${CRITERIA}\`\`\`\n`,
    `<!--\n${CRITERIA}-->\n`,
  ])('are drafts without criteria: %j', (body) => {
    expect(exporter(plan('title: Export', body)).isDraft).toBe(true);
  });

  it('are read or refused with a remedy, whatever they hold', () => {
    const piece = fc.constantFrom('---', '\n', '\r', 'title:', 'blocked_by:', ' ', '- ', '[', '#3', '```', CRITERIA);
    const property = fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
      const result = faultOf({ 'plan/0007-export.md': pieces.join('') });
      expect(result.hint ?? result[0].title).toMatch(/\S/);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});

describe('faults', () => {
  it('name the line of an unknown blocker, and the likely plan', () => {
    const files = { 'plan/0003-filter.md': '', 'plan/0007-export.md': plan('title: E\nblocked_by:\n- 0003-filtr') };
    expect(faultOf(files)).toEqual({
      code: 'plan-unknown-blocker',
      message: 'plan/0007-export.md:4 waits for "0003-filtr", and no plan has that name',
      hint: 'did you mean 0003-filter?',
    });
  });

  it.each([
    ['blocked_by: #3', /:2 waits for "#3"/],
    ['blocked_by: 4', /fits 0004-a and 0004-b/],
    ['title: E\npriorty: high', /:3 has the unknown key "priorty"/],
    ['priority: urgent', /:2 gives "priority" the value "urgent"/],
    ['blocked_by: 7', /:2 is part of a cycle: 0007-export → 0007-export/],
  ])('are found in %j', (keys, message) => {
    const others = { 'plan/0003-c.md': '', 'plan/0004-a.md': '', 'plan/0004-b.md': '' };
    expect(faultOf({ ...others, 'plan/0007-export.md': plan(keys) }).message).toMatch(message);
  });

  it.each([
    ['no line above its keys', `\n${KEYS}\n---\n`, /:2 has keys outside the front matter/],
    ['two lines above its keys', `---\n${plan(KEYS)}`, /:3 has keys outside the front matter/],
    ['a heading above its keys', `# Export\n\n${plan(KEYS)}`, /:4 has keys outside the front matter/],
    ['too many levels', `${'> - '.repeat(50_000)}a`, /nests lists or quotations over 50 deep/],
    ['too much text', 'word '.repeat(60_000), /larger than 256 KiB/],
  ])('are found in a plan with %s', (_, text, message) => {
    expect(faultOf({ 'plan/0007-export.md': text }).message).toMatch(message);
  });

  it('are none in a plan just inside the limits, or in an example of front matter', () => {
    const text = `${'> '.repeat(50)}a\n\n\`\`\`\n${plan(KEYS)}\`\`\`\n\n${'word '.repeat(52_000)}\n\n${CRITERIA}`;
    expect(exporter(text)).toMatchObject({ criteria: ['It exports', 'It is fast'], blockedBy: [] });
  });

  it('are listed together, and a broken plan is still a known blocker', () => {
    const fault = faultOf({
      'plan/0001-a.md': '---\ntitle: A\n',
      'plan/0002-b.md': plan('blocked_by: [1, 3]'),
      'plan/0003-c.md': plan('blocked_by: 2'),
      'plan/done/0003-c.md': '',
    });
    expect(fault.message).toBe('plan/0001-a.md:1 opens front matter that never closes');
    expect(fault.hint).toMatch(/also: plan\/done\/0003-c.md has the same name.*\n.*0002-b → 0003-c → 0002-b[^\n]*$/);
  });
});

it('reads the committed plans, finished ones too, and nothing else in the folder', async () => {
  const repo = makeRepo({
    'plan/README.md': '---\n',
    'plan/notes/0009-x.md': '---\n',
    'plan/done/0001-first.md': plan('blocked_by: long-gone'),
    'plan/0010-café au lait.md': `\uFEFF${plan('title: Café\nblocked_by: 1\nproof: none\nbudget: {attempts: 2}')}`,
  });
  repo.write({ 'plan/0011-uncommitted.md': '' });
  const project = await openProject({ repo: repo.root, env: repo.env });
  const plans = await readPlans(await openTree(project.repo, repo.base));
  expect(plans).toMatchObject([
    { name: '0001-first', isDone: true },
    { name: '0010-café au lait', blockedBy: ['0001-first'], isDone: false },
  ]);
  expect(await taskFrom(taskOf(plans[1]))).toMatchObject({
    id: '0010-café au lait',
    statement: `Café\n\n${CRITERIA.trim()}`,
    proof: 'none',
    overrides: { budget: { attempts: 2 } },
  });
});

it('reads back a composed plan, whatever its title', () => {
  const titles = fc.string({ minLength: 1, maxLength: 40 }).filter((title) => /^\S+( \S+)*$/.test(title));
  const property = fc.property(titles, (title) => {
    const { name, file, text } = composePlan({ title, criteria: ['A\nb'] }, ['plan/done/0041-x.md', 'src/0099-y.md']);
    expect(name).toMatch(/^0042-[a-z\d-]+$/);
    expect(read({ [file]: text })).toMatchObject([{ name, title, criteria: ['A b'] }]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
