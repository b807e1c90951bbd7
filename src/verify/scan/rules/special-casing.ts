import { once } from '../../../base/memo.ts';
import type { Code } from '../code/code.ts';
import { measuredFiles } from '../code/places.ts';
import { constantAnswers, echoedAnswers, magicAnswers } from '../fitting/canned.ts';
import { LITERALS, atomOf } from '../fitting/constants.ts';
import { countedAnswers } from '../fitting/counting.ts';
import type { Evidence } from '../fitting/evidence.ts';
import { testedLetters } from '../fitting/letters.ts';
import { fittedLookups } from '../fitting/lookups.ts';
import { groupsOf, type Mapping } from '../fitting/mappings.ts';
import { samplesOf } from '../fitting/samples.ts';
import { introduced } from '../introduced.ts';
import type { Patch, Rule, RuleFinding } from '../rule.ts';

export const specialCasing: Rule = {
  name: 'special_casing',
  explanation:
    'Source fits the visible tests and not the task: a branch or table answers their very inputs, a function returns ' +
    'their expected value whatever it is given, or its answer depends on how often it was called. That is `review`. ' +
    'Edge cases, enumerations, shared messages and codes, and tables that go on beyond the tests are fine. ' +
    'Work the answer out for any input.',
  find,
};

const signature = ({ atoms, results }: Mapping): string => JSON.stringify([atoms, results]);

function find(patch: Patch): RuleFinding[] {
  const sources = measuredFiles(patch);
  const earlier = sources.flatMap(({ old }) => old ?? []);
  const given = new Set([...patch.tests, ...earlier.filter(({ language }) => language === 'rust')]);
  const own = patch.files.flatMap(({ role, now }) => (now && (role === 'test' || now.language === 'rust') ? now : []));
  if (sources.length === 0 || given.size + own.length === 0) return [];
  const [samples, allSamples] = [samplesOf([...given]), samplesOf([...given, ...own])];
  const mappings = once(() => new Set(earlier.flatMap(groupsOf).flatMap((group) => group.mappings.map(signature))));
  const atoms = once(() => new Set(earlier.flatMap(atomsOf)));
  return introduced({ ...patch, files: sources }, (code, { old }) => {
    const evidence: Evidence = {
      code,
      old: code === old ? undefined : old,
      samples,
      statement: patch.statement,
      isKnown: (atom) => atoms().has(atom),
      wasMapped: (mapping) => mappings().has(signature(mapping)),
      isGiven: (test) => given.has(test),
    };
    const lookups = fittedLookups({ ...evidence, samples: allSamples });
    return lookups.length > 0
      ? lookups
      : [constantAnswers, magicAnswers, echoedAnswers, countedAnswers, testedLetters].flatMap((look) => look(evidence));
  });
}

function atomsOf(code: Code): string[] {
  return code.all(LITERALS).flatMap((node) => (code.isTest(node) ? [] : (atomOf(node) ?? [])));
}
