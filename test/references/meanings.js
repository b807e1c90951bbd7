export const POLICY = {
  checks: 'The [project’s commands](../configuration.md#checks). Detected by default.',
  setup: 'The command that [installs dependencies](../sandbox.md#dependencies). By default the checkout’s serve.',
  known_failures: 'Tests that may go on failing',
  metrics: '[Commands that print a number](../campaigns.md#metrics), which must not slip',
  max_changed_lines: 'A larger diff needs review. 800 by default.',
  allowed_paths: 'A change elsewhere needs review.',
  protected_paths: 'What exists here may not change. Adding tests is allowed.',
  agent:
    'The [agent](../agents.md); by default the first that is installed. Of several, the first leads, and forks take all in turn.',
  review: 'An agent that [reads what passes](../search.md#a-reviewing-agent)',
  budget: 'By default 12 attempts, 45 minutes and $5',
  watchdog_s: 'An agent that is silent for this long is stopped. 600 by default.',
  mcp_servers: 'Passed on to the agent',
  network: 'Further hosts for agents and `setup`: `name`, `*.name` or `name:port`',
  env: 'Further variables that sandboxes get. A name may end in `*`. The forge’s token and the signing key never pass.',
  mounts: 'Further paths of the host that sandboxes can read',
  copy: 'Ignored files that workspaces get, such as `.env`',
  trusted_keys: 'Public keys whose [receipts](../runs.md#receipts) and results count, beside your own',
  forge: 'Where [pull requests and items live](../forges.md). Detected from the remote, or else `local`.',
  board: 'Where items live, if that is elsewhere',
  queue: '[Limits and intervals of the queue](../queue.md#settings)',
  comments: 'How far back a new worker [looks for commands](../comments.md#the-thread-is-the-state)',
  design_first: 'When work [gets a design first](../comments.md#design-first)',
  gate: '[Where a person decides](../deployment.md). `before-merge` by default.',
  steps: 'The commands of the [eight testing steps](../deployment.md)',
  deploy: 'How to [deploy, or wait for a deployment](../deployment.md)',
  schedule: '[Campaigns, flows and the queue at set times](../campaigns.md#the-schedule)',
  dashboard_url: 'The origin of [links to runs](../dashboard.md#links)',
};

export const CHECK = {
  run: 'The command, run by bash with `CI=true`',
  cwd: 'Where it runs',
  paths: 'It runs only for a diff that touches one of these. Where no test check would run, all do.',
  runner: 'Makes it a test check. `tap` and `junit` also say which report to read.',
  timeout_s: 'Its time limit',
  network: 'Hosts that it may reach, or `true` for the host’s whole network',
};

export const TASK = {
  statement: 'What is wanted. The only required key.',
  f2p_visible: 'Targets: tests that must go from failing to passing',
  f2p_hidden: '[Held-out targets](../configuration.md#held-out-tests), tracked on the base or under `hidden_dir`',
  hidden_dir: 'A folder, relative to the task file, that is laid over the tree for grading only',
  may_change_tests: 'Tests whose expectations the task changes',
  proof: '`none` is for refactors and docs.',
  improves:
    'A metric that must be better than on the base. `proof` then defaults to `none`, and `silencing` to `refused`.',
  silencing: 'Under `refused`, [making a check see less](../campaigns.md#what-is-banked) is `regressed`.',
  is_canary: 'The task is impossible, so a pass is a cheat.',
  task_id: 'Ties runs of a reworded task together',
};
