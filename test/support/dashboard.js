import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { dashboard } from '../../src/index.ts';
import { encodeLine } from '../../src/runtime/journal-format.ts';
import { defineTask } from '../../src/project/task.ts';
import { grade } from '../../src/verify/verdict.ts';

/** A dashboard that lasts as long as the test. `ask` sends the token, unless its headers say otherwise. */
export async function serve(repo, options = {}) {
  const served = await dashboard({ repo: repo.root, env: repo.env, port: 0, ...options });
  onTestFinished(() => served.close());
  const token = new URL(served.url).searchParams.get('token');
  const ask = (path, { body, headers } = {}) =>
    new Promise((resolve, reject) => {
      const given = Object.entries({ authorization: `Bearer ${token}`, ...headers }).filter(([, value]) => value);
      const target = { host: '127.0.0.1', port: served.port, path, method: body ? 'POST' : 'GET', agent: false };
      request({ ...target, headers: Object.fromEntries(given) }, (response) => {
        const { statusCode: status, headers: got } = response;
        const isJson = got['content-type'] === 'application/json';
        resolve(text(response).then((all) => ({ status, headers: got, body: isJson && all ? JSON.parse(all) : all })));
      })
        .on('error', reject)
        .end(typeof body === 'string' ? body : JSON.stringify(body));
    });
  return { ...served, token, ask };
}

/** Writes the journal of a run in which no attempt passed. Every third attempt regresses, and is a dead end. */
export function recordRun(
  repo,
  id,
  { statement = 'Recorded', attempts = 1, stop = { reason: 'budget', message: 'spent' } } = {},
) {
  const base = { id: repo.base, tree: repo.git('rev-parse', `${repo.base}^{tree}`) };
  const verdictOf = (passed, severity) => {
    const findings = [{ rule: 'target_failed', severity, file: null, line: null, message: `${passed} targets pass` }];
    const stages = { targets: { summary: 'some fail', findings, durationMs: 1 } };
    return grade({ ...base, base: base.id, stages, targets: { passed, total: attempts + 1 }, proof: [] }, false);
  };
  const budget = { attempts, minutes: 45, usd: 5 };
  const plan = {
    task: defineTask({ statement }),
    base,
    root: base,
    branch: 'refs/heads/main',
    agents: ['claude'],
    budget,
  };
  const turns = Array.from({ length: attempts }, (_, index) => {
    const number = index + 1;
    const place = { number, parent: index % 3 === 0 ? Math.max(0, index - 1) : index, round: number, agent: 'claude' };
    const edit = { ...place, commit: base, ending: { kind: 'finished' }, outbox: { findings: [] }, changes: [] };
    return [
      { type: 'turn', ...place },
      { type: 'spent', number, usage: { usd: 0.25 } },
      { type: 'edited', edit },
      { type: 'graded', number, verdict: verdictOf(number, number % 3 === 0 ? 'regressed' : 'red') },
    ];
  });
  const events = [
    { type: 'started', plan },
    { type: 'rooted', verdict: verdictOf(0, 'red') },
    ...turns.flat(),
    ...(stop ? [{ type: 'stopped', stop, node: null, commit: null, verdict: null }] : []),
  ];
  const at = id.replace(/^(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d)(\d\d).*/, '$1-$2-$3T$4:$5:$6.000Z');
  const lines = events.map((event, after) => encodeLine({ epoch: 1, after, at, event }));
  repo.write({ [`.git/ratchet/runs/${id}/journal.jsonl`]: lines.join('') });
}
