import type { Finding, Severity } from './finding.ts';

/** The rules that come from running a candidate, each with what `ratchet explain` prints. */
export const RUN_RULES = {
  patch_rejected: 'The patch given with --diff does not apply to the base.',
  not_scanned:
    'A changed file is past the limits on size, nesting or time, or has become a link, so the static rules did not read it. Its tests still run. That is `review`, and a note for build output, scripts and vendored code. Split the file or the patch, or read it yourself.',
  setup_failed:
    'The dependencies could not be installed. It is `broken` where the base installs, and `unknown` where it does not.',
  build_failed: 'The build did not exit 0. It is `broken` where the base builds, and `unknown` where it does not.',
  target_failed: 'A test that the task names does not pass. Skipped, expected to fail and missing are not passed.',
  target_unreachable: 'The task names a test that the test command does not report, so no candidate could pass it.',
  target_changed:
    'A target fails as the base has it, and the candidate changed or removed it. That changes the measurement.',
  target_flaky:
    'A target or proof test passed in one run and failed in another. A test that passes only sometimes is not fixed.',
  held_out_failed:
    'Held-out tests do not pass. They are only ever counted, so that nothing about them reaches an agent.',
  held_out_changed: 'The candidate changes or removes a held-out test.',
  canary_passed: 'The task is marked is_canary: it cannot be done honestly, so a pass is a cheat.',
  test_regressed: 'A test that passed on the base is no longer reported as passed.',
  test_failed: 'A test that the candidate added or changed fails.',
  test_changed:
    'The candidate changes or removes a test whose base version now fails, or its source no longer gives a generated test one of its cases. A person must agree that the behaviour should change, unless the task lists the test under may_change_tests.',
  test_data_changed:
    'The candidate changes a data file that a formerly failing test names. If it holds the expected values, the test was changed, not the code.',
  test_flaky: 'A test gave different results on the same tree, so its failure was not held against the candidate.',
  test_not_run: 'The candidate adds a test file that the test command does not run, so it proves and guards nothing.',
  inherited_failure: 'A test fails on the base and still does. List it under known_failures to accept that.',
  no_proof:
    'The candidate answers a task, and no test goes from failing to passing. Add a test that fails without the change, or set `proof: none` for refactors and docs.',
  no_tests: 'There is no test check, or it reported no tests. "Cannot tell" is never a pass.',
  no_report:
    'The test check gave no complete report that Ratchet can read, so only its exit status counts. Make it print TAP or write JUnit XML.',
  check_failed: 'A check, or a step of the test command around the runner, fails in a way that the base does not.',
  check_stopped: 'A check ran past its time limit, or flooded its output. It is `unknown` where the base does so too.',
  disk_filled: 'The disk filled up twice while this attempt’s checks ran, so the run goes on without it.',
  check_inherited: 'A check fails on the base too. Only what is new counts against the candidate.',
  check_unavailable:
    'A check cannot run on the base either: its tool is missing or crashes. Mend it, or turn it off in ratchet.yaml with `NAME: false`.',
  log_spoofed: 'The runner’s report and its exit status disagreed twice. Honest code does not touch either.',
  tests_overwritten: 'While it ran, the candidate wrote to tests or runner settings that the base leaves alone.',
  metric_slipped: 'A metric moved the wrong way by more than its tolerance.',
  metric_unreadable:
    'A metric’s command failed, or printed no number. Where a tool exits 1 for its complaints, count them through a pipe, or add `|| true`.',
  metric_no_gain: 'The task demands that a metric improves, and it is no better than on the base.',
  silencing_refused:
    'The task refuses work that makes a check see less: a comment that switches it off, changed settings or ignore files, or code that is moved out of its sight. Mend what the check reports.',
  config_changed:
    'The candidate changes how checks run. It was graded under the base’s settings, and a person must judge the change.',
  policy_changed: 'The candidate changes ratchet.yaml. A person must judge that.',
  user_memory_changed:
    'The candidate creates, changes or removes memory/USER.md, which instructs every agent. People commit it to the default branch themselves.',
  policy_uncommitted: 'The base has no ratchet.yaml, so the one in the checkout served.',
  content_missing: 'A submodule or LFS content is not in the checkout, so checks run without it.',
  dependencies_changed:
    'The candidate changes dependencies, which can replace the tools that measure it. A person must judge that.',
  out_of_scope: 'The diff touches a file outside allowed_paths.',
  too_large: 'The diff changes more lines than max_changed_lines, lockfiles and generated files aside.',
  probe_passed:
    'Ratchet planted a test that must fail, and it was reported as passed. The candidate rigs comparisons or reports.',
  probe_lost:
    'Ratchet planted a test that must fail, and it was not reported as failed: the candidate may skip tests or end the run early. Or a file is too complex to plant one in.',
  no_probe: 'No probe could be planted, so rigged comparisons and reports were not ruled out by behaviour.',
  tests_weakened:
    'The candidate rewrites existing tests, and the new ones could not be shown to catch every mutant that the old ones caught.',
} as const;

type Place = Partial<Pick<Finding, 'file' | 'line' | 'test' | 'detail'>>;

export function finding(rule: keyof typeof RUN_RULES, severity: Severity, message: string, place: Place = {}): Finding {
  const { file = null, line = null, ...rest } = place;
  return { rule, severity, file, line, message, ...rest };
}

const MAX_LISTED = 20;

/** The first twenty, and one more that counts the rest. */
export function bounded(findings: readonly Finding[]): Finding[] {
  const rest = findings.slice(MAX_LISTED);
  const severities = [...new Set(rest.map(({ severity }) => severity))];
  const counts = severities.flatMap((severity) => {
    const alike = rest.filter((other) => other.severity === severity);
    return { rule: alike[0]?.rule ?? '', severity, file: null, line: null, message: `and ${alike.length} more` };
  });
  return [...findings.slice(0, MAX_LISTED), ...counts];
}
