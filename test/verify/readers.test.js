import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reachOf } from '../../src/delivery/deploy/reach.ts';
import { withoutTests } from '../../src/verify/held-out/cut.ts';
import { unseenSteps } from '../../src/verify/lab/chain.ts';
import { gradleBuildOf } from '../../src/verify/patch/gradle.ts';
import { outlineTests } from '../../src/verify/syntax/outline.ts';
import { parse } from '../../src/verify/syntax/parse.ts';
import { treeOf } from '../support/tree.js';

const FEW = { seed: 1, numRuns: 30 };
const oneOf = fc.constantFrom;
const words = fc.uniqueArray(fc.stringMatching(/^w[a-z]{1,6}$/), { minLength: 2, maxLength: 4 });
const newline = oneOf('\n', '\r\n');

test('a goal of make reaches the scripts of its own recipe and of what it needs, and no other', () => {
  const call = oneOf('./@.sh', '@sh @.sh a', 'A=1 bash "@.sh"', 'if true; then \\\n\t  ./@.sh; fi', 'true && . ./@.sh');
  const holds = async ([unused, ...chain], form, end) => {
    const rule = (name, needs = '') => `${name}: ${needs}\n\t${form.replace('@.sh', `${name}.sh`)}\n# ./${unused}.sh\n`;
    const Makefile = [rule(unused), ...chain.map((name, at) => rule(name, chain[at + 1]))]
      .join('')
      .replaceAll('\n', end);
    const tree = treeOf({ Makefile, ...Object.fromEntries([unused, ...chain].map((name) => [`${name}.sh`, ''])) });
    const { files } = await reachOf([`make ${chain[0]}`], tree, [], () => true);
    expect(files).toEqual(new Set(['Makefile', ...chain.map((name) => `${name}.sh`)]));
  };
  return fc.assert(fc.asyncProperty(words, call, newline, holds), FEW);
});

test('a failure of make hides nothing only in the last line of the goal’s recipe', () => {
  const holds = async (tools, gap, choice, end) => {
    const lines = ['lint: build', ...tools.flatMap((tool) => [`\t@${tool} .`, gap]), 'build:', '\ta && b'];
    const at = choice % tools.length;
    const seen = {
      failedSteps: [{ run: 'make lint', cwd: '.' }],
      tail: `make: *** [Makefile:${2 + 2 * at}: lint] Error 1`,
    };
    const findings = await unseenSteps({ name: 'lint' }, seen, treeOf({ Makefile: lines.join(end) }));
    expect(findings).toHaveLength(at === tools.length - 1 ? 0 : 1);
  };
  return fc.assert(fc.asyncProperty(words, oneOf('', '# why', '\t# why'), fc.nat(), newline, holds), FEW);
});

test('a held-out test is cut from its file whole, and the others stay', () => {
  const form = oneOf(
    ['a.test.js', '', "test('test_@', () => {\n  assert(f('@'));\n});"],
    ['test_a.py', '', '@mark\ndef test_@():\n    assert f("@")'],
    ['test_a.py', 'class TestA:\n', '    def test_@(self):\n        assert f("@")'],
    ['tests/a.rs', '', '#[test]\nfn test_@() {\n    assert!(f("@"));\n}'],
  );
  const holds = async ([path, head, declared], names, choice, end) => {
    const text = head + names.map((name) => declared.replace(/@(?!mark)/g, name)).join('\n\n');
    const hidden = names[choice % names.length];
    const cut = await parse(path, await withoutTests(path, text.replaceAll('\n', end), [`test_${hidden}`]));
    expect(outlineTests(cut).map(({ name }) => name)).toEqual(
      names.filter((name) => name !== hidden).map((name) => `test_${name}`),
    );
    expect(cut.text).not.toMatch(new RegExp(`["']${hidden}["']`));
  };
  return fc.assert(fc.asyncProperty(form, words, fc.nat(), newline, holds), FEW);
});

test('an included build of Gradle plugins is found in either syntax', () => {
  const form = oneOf('includeBuild("@")', "includeBuild '@'", 'pluginManagement { includeBuild( "./@/" ) }');
  const holds = async ([own, other], line) => {
    const files = { 'settings.gradle': line.replace('@', own), [`${own}/build.gradle`]: 'id "groovy-gradle-plugin"' };
    const isBuild = await gradleBuildOf(treeOf(files));
    expect([own, other].map((folder) => isBuild(`${folder}/src/main/java/A.java`))).toEqual([true, false]);
  };
  return fc.assert(fc.asyncProperty(words, form, holds), FEW);
});
