import { expect, test } from 'vitest';
import { plansFrom } from '../../src/delivery/plans/read.ts';
import { reportFinding } from '../../src/index.ts';
import { ratchet } from '../support/cli.js';
import { at, textIn } from '../support/own-agent.js';
import { makeRepo } from '../support/repos.js';

test('a report becomes the next plan, and changes nothing else', async () => {
  const repo = makeRepo({ 'plan/done/0007-old.md': '' });
  const text = 'Café: totals are $(wrong) #12\n\n---\nSeen in src/total.js';
  const flags = ['--criterion', 'Totals add up', '--criterion', 'Cents too', '--priority', 'high', '--label', 'bug'];
  const { json } = await ratchet(repo, ['report', text, ...flags, '--json']);
  const file = 'plan/0008-cafe-totals-are-wrong-12.md';
  expect(json).toMatchObject({ file, created: true, draft: false });
  expect(repo.git('status', '--short')).toBe(`?? ${file}`);
  expect(plansFrom(new Map([[file, textIn(repo, file)]]))).toMatchObject([
    {
      title: 'Café: totals are $(wrong) #12',
      priority: 'high',
      labels: ['bug'],
      criteria: ['Totals add up', 'Cents too'],
    },
  ]);
});

test('a report with no criteria is a draft, and is written once', async () => {
  const repo = makeRepo({});
  const report = (text) => reportFinding(at(repo, { text }));
  expect(await report('../../导出')).toEqual({
    name: '0001-plan',
    file: 'plan/0001-plan.md',
    created: true,
    draft: true,
  });
  expect(await report('../../导出')).toMatchObject({ name: '0001-plan', created: false });
  expect(await report('导入')).toMatchObject({ name: '0002-plan', created: true });
});
