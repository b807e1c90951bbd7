import fc from 'fast-check';
import { expect, test } from 'vitest';
import { shellWord } from '../../src/base/text.ts';
import { roughUse } from '../../src/sandbox/census.ts';
import { allows, parseHostRule, upstreamFor } from '../../src/sandbox/hosts.ts';
import { programsIn } from '../../src/sandbox/toolchains.ts';
import { tempFolder, writeFiles } from '../support/repos.js';

const label = fc.stringMatching(/^[a-z][a-z\d-]{0,8}$/);

test('the programs of a command are found behind any variables, wrappers and quotes', () => {
  const command = fc.record({
    before: fc.array(fc.constantFrom('A=1', 'B="x y"', "C='-p q'", 'env', 'timeout 5m', 'nice -n 5', 'exec')),
    program: fc.stringMatching(/^\/opt\/[a-z '"]{0,6}x$/),
    after: fc.array(fc.constantFrom('--flag', '/etc/data', '"two words"')),
  });
  const areFound = (commands, joint) => {
    const typed = commands.map(({ before, program, after }) => [...before, shellWord(program), ...after].join(' '));
    expect(programsIn(typed.join(joint))).toEqual(commands.map(({ program }) => program));
  };
  fc.assert(fc.property(fc.array(command), fc.constantFrom(' && ', '; ', '|', ' || ', '\n'), areFound), { seed: 1 });
});

test('a request gets through only to the host and port that a rule names', () => {
  const holds = (name, other, port) => {
    const reaches = (rule, target) => {
      const { host, port: asked } = parseHostRule(target);
      return allows([parseHostRule(rule)], host, asked);
    };
    const own = `${name}.test`;
    expect(reaches(`${own}:${port}`, `${own.toUpperCase()}.:${port}`)).toBe(true);
    expect(reaches(`*.${own}`, `${other}.${own}:443`)).toBe(true);
    const near = [`${other}${own}:443`, `${own}.${other}:443`, `${own}:443@${other}:443`, `${other}.${own}:${port}`];
    for (const rule of [own, `*.${own}`]) expect(near.filter((target) => reaches(rule, target))).toEqual([]);
  };
  fc.assert(fc.property(label, label, fc.integer({ min: 444, max: 65_535 }), holds), { seed: 1 });
});

test('NO_PROXY exempts a name and those below it, however it is spelt, and no other', () => {
  const holds = (name, other, start, joint) => {
    const env = { HTTPS_PROXY: 'proxy.test:1', NO_PROXY: ['a.example', `${start}${name}.test`, ''].join(joint) };
    const hosts = [`${name}.test`, `${other}.${name}.test`, `${other}${name}.test`];
    expect(hosts.map((host) => upstreamFor(host, env)?.host)).toEqual([undefined, undefined, 'proxy.test:1']);
  };
  const [starts, joints] = [fc.constantFrom('', '.', '*.'), fc.constantFrom(',', ', ', ' ')];
  fc.assert(fc.property(label, label, starts, joints, holds), { seed: 1 });
});

test('the threads of processes add up, whatever the processes call themselves', () => {
  const root = tempFolder();
  const process = fc.record({ name: fc.constantFrom('sh', 'Threads: 9', String.raw`\nThreads: 9`), threads: fc.nat() });
  const addsUp = (all) => {
    for (const [id, { name, threads }] of all.entries())
      writeFiles(root, { [`proc/${id}/status`]: `Name:\t${name}\nThreads:\t${threads}\nRssAnon:\t  4 kB\n` });
    expect(roughUse(root, [...all.keys(), 99]).threads).toBe(all.reduce((sum, { threads }) => sum + threads, 0));
  };
  fc.assert(fc.property(fc.array(process, { maxLength: 4 }), addsUp), { seed: 1, numRuns: 20 });
});
