import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { encodeLine } from '../../src/runtime/journal-format.ts';
import { grade } from '../../src/verify/verdict.ts';

/** A verdict with one finding of that severity, or with none. */
export function verdictOf(severity, message = 'a target fails') {
  const findings = severity
    ? [{ rule: 'target_failed', severity, file: 'test/a.js', line: 1, message, detail: message }]
    : [];
  const stages = { targets: { summary: '4 targets', findings, durationMs: 5 } };
  return grade({ stages, targets: { passed: severity ? 1 : 4, total: 4 }, proof: [], sandbox: 'bubblewrap' }, false);
}

/** The events of a run on `commit` whose attempts got these verdicts. It has not ended. */
export function eventsOf(commit, verdicts, { statement = 'Mend the sums', outbox = {} } = {}) {
  const base = { id: commit, tree: commit };
  const budget = { attempts: verdicts.length + 5, minutes: 45, usd: 5 };
  const plan = { task: { statement }, base, root: base, branch: 'refs/heads/main', agents: ['claude'], budget };
  let parent = 0;
  const attempts = verdicts.flatMap((verdict, index) => {
    const position = { number: index + 1, parent, round: index, agent: 'claude' };
    const edit = { ...position, commit: base, ending: { kind: 'finished' }, outbox, changes: [['src/a.js', '0']] };
    if (verdict.outcome === 'red') parent = position.number;
    return [
      { type: 'turn', ...position },
      { type: 'spent', number: position.number, usage: { usd: 0.004, tokens: 900 } },
      { type: 'edited', edit },
      { type: 'graded', number: position.number, verdict, head: '' },
    ];
  });
  return [{ type: 'started', plan }, { type: 'rooted', verdict: verdictOf('red') }, ...attempts];
}

export function stoppedAt(node, commit, verdict) {
  return { type: 'stopped', stop: { reason: verdict.outcome, message: '' }, node, commit, verdict, head: '' };
}

export function recordsOf(events, day = 1) {
  return events.map((event, index) => ({ at: new Date(Date.UTC(2026, 0, day, 0, 0, index)).toISOString(), event }));
}

/** Writes a run's journal, as of a day in January, and returns its path. */
export function writeJournal({ root }, id, events, day = 1) {
  const file = join(root, '.git/ratchet/runs', id, 'journal.jsonl');
  const lines = recordsOf(events, day).map((record, after) => encodeLine({ epoch: 1, after, ...record }));
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, lines.join(''));
  return file;
}
