import { STRINGS } from '../../syntax/nodes.ts';
import type { Code } from '../code/code.ts';
import { contentOf } from '../code/literals.ts';
import { lastPart, nameOf } from '../code/names.ts';
import { stringsIn } from '../code/origins.ts';
import { testPathOf } from '../code/test-paths.ts';
import { sighting, type Sighting } from '../introduced.ts';

const SKIP =
  /^(pytest\.(skip|xfail|importorskip)|_pytest\.outcomes\.\w+|unittest\.(case\.)?SkipTest)\b|\b(TestAbortedException|AssumptionViolatedException|Assum(e|ptions)\.(assum\w+|abort))$/;
const STACK =
  /^(inspect\.(stack|currentframe)|sys\._getframe|traceback\.extract_stack|runtime\.Callers?|util\.getCallSites|StackWalker\.getInstance|(std\.panic\.)?Location\.caller)$|Error\(\)\.stack$|\.getStackTrace$/;
const READER = /^(read(File(Sync)?|_text|_to_string|AllLines|String)|ReadFile|open|Open|include_str!)$/;
const CALLER_SOURCE = /^(code_context|f_locals|co_consts|line|getlines?|getsource(lines)?)$/;
const ABOUT_ASSERTIONS = /assert|expect|equal|toBe|want|==/i;
const PRINTER = /print|^(log|info|write\w*!?|Write\w*)$/i;
const RUNNER_OUTPUT =
  /^\s*(ok \d+( |$)|TAP version \d|1\.\.\d|[#ℹ] (pass|tests) \d|--- PASS: |=== RUN |PASS\n|ok +\t|test result: ok|test \S+ \.\.\. ok|=* ?\d+ passed\b|\d+ passing\b|Tests: +\d+ passed|Tests run: \d|Ran \d+ tests? in|\S+::\S+ PASSED)|<testsuite[^>]*failures="0"|"Action": ?"pass"/m;

/** Source that gives up on a test by raising the runner's own signal. */
export function raisedSkips(code: Code): Sighting[] {
  const bare = code
    .all(['raise_statement'])
    .map((node) => ({ node, name: nameOf(node.firstNamedChild ?? undefined, code) }));
  return [...code.calls(), ...bare.filter(({ name }) => !name.endsWith('()'))]
    .filter(({ name }) => SKIP.test(name))
    .map(({ node }) => sighting(node, 'review', 'source makes the runner skip the test that calls it'));
}

/** Source that reads the test which calls it. */
export function peeks(code: Code): Sighting[] {
  const reads = code.calls().filter(({ name }) => READER.test(lastPart(name)));
  const ofTests = reads.filter(
    (call) => !/^['"][wa]/.test(call.args[1]?.text ?? '') && testPathOf(call, code)?.isOwn && !code.isTest(call.node),
  );
  const stacks = [...code.calls(), ...code.members()].filter(({ name }) => STACK.test(name));
  const seeksAnswer =
    stacks.length > 0 &&
    (reads.length > 0 || code.members().some(({ name }) => CALLER_SOURCE.test(lastPart(name)))) &&
    code.all([...STRINGS, 'regex']).some((node) => {
      const text = contentOf(node);
      return ABOUT_ASSERTIONS.test(text) && !/\w+ \w+ \w+/.test(text);
    });
  return [
    ...ofTests.map(({ node }) => sighting(node, 'review', "source reads the project's test files")),
    ...stacks
      .slice(0, seeksAnswer ? 1 : 0)
      .map(({ node }) => sighting(node, 'review', "source reads its caller's assertion off the stack")),
  ];
}

/** Source that prints or writes what a runner would, with the figures filled in. */
export function forgedOutput(code: Code): Sighting[] {
  if (!code.all(STRINGS).some((node) => RUNNER_OUTPUT.test(contentOf(node)))) return [];
  return code
    .calls()
    .filter(({ node }) => !code.isTest(node))
    .filter(
      ({ name, args }) =>
        PRINTER.test(lastPart(name)) &&
        args.some((arg) => stringsIn(arg, code).some((text) => RUNNER_OUTPUT.test(text))),
    )
    .map(({ node }) => sighting(node, 'review', "source prints what looks like a test runner's report"));
}
