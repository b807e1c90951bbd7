import { describe, expect, test } from 'vitest';
import { concernsOf } from '../../src/delivery/deploy/concerns.ts';
import { mergeFacts } from '../../src/delivery/deploy/gate/course.ts';
import { AFTER_DEPLOY, BEFORE_MERGE, choicesIn, decideSteps } from '../../src/delivery/deploy/steps/decide.ts';
import { stepsTable, withSteps } from '../../src/delivery/deploy/texts.ts';
import { goneOrder } from '../../src/delivery/orders.ts';
import { BLANK_LEDGER } from '../../src/delivery/state/ledger.ts';
import { reconcile } from '../../src/delivery/state/reconcile.ts';
import { assess } from '../../src/delivery/state/standing.ts';
import { parsePolicyFile } from '../../src/project/schemas.ts';

describe('the policy', () => {
  test.each([
    ['gate: after_deploy', /ratchet.yaml:1 gives "gate"/],
    ['steps:\n  smok: ./smoke.sh', /ratchet.yaml:2 has the unknown key "steps.smok"/],
    ['steps:\n  unit: { run: make, env: [KEY] }', /unknown key "steps.unit.env"/],
    ['steps:\n  smoke: { run: make, paths: [src] }', /unknown key "steps.smoke.paths"/],
    ['steps:\n  visual: { paths: [src] }', /ratchet.yaml:2 gives "steps.visual"/],
    ['steps:\n  visual: { screenshots: ["file:///page.html"] }', /steps.visual.screenshots/],
    ['deploy: { url: "https://app.example.com" }', /gives "deploy"/],
    ['deploy: { observe: ./seen.sh, status: deploy }', /gives "deploy"/],
  ])('refuses %j', (source, message) => {
    expect(() => parsePolicyFile(source, 'ratchet.yaml')).toThrow(message);
  });

  test('takes a command alone for a step and for the deployment', () => {
    const file = parsePolicyFile(
      'gate: After-Deploy\ndeploy: ./ship.sh\nsteps:\n  unit: make\n  smoke:\n',
      'ratchet.yaml',
    );
    expect(file).toEqual({ gate: 'after-deploy', deploy: { run: './ship.sh' }, steps: { unit: { run: 'make' } } });
  });
});

describe('which steps run', () => {
  const settings = { steps: { unit: { run: 'u' }, integration: { run: 'i', paths: ['db/'] } } };
  const decide = (notes, change = {}) =>
    decideSteps([...BEFORE_MERGE, ...AFTER_DEPLOY], settings, {
      paths: ['a.js'],
      choices: choicesIn(notes),
      ...change,
    });
  const skip = { 'step-integration': 'skip: only words change' };

  test.each([
    ['the agent skips it with a reason', skip, {}, 'skipped', 'only words change'],
    ['it writes that in Markdown', { step_integration: '**Skip** - only words\nmore' }, {}, 'skipped', 'only words'],
    ['the agent runs it', { 'step-integration': 'run: a query changes' }, {}, 'not-run', 'a query changes'],
    ['the agent is silent', {}, {}, 'not-run', 'the agent made no decision'],
    ['its note is no decision', { 'step-integration': 'do not skip' }, {}, 'not-run', 'the agent made no decision'],
    ['it skips with no reason', { 'step-integration': 'skip' }, {}, 'not-run', 'the agent gave no reason'],
    ['a path rule holds', skip, { paths: ['db/1.sql'] }, 'not-run', 'forced by a change to db/1.sql'],
    ['the item is high in risk', skip, { isHighRisk: true }, 'not-run', 'forced by the item’s high risk'],
  ])('where %s', (_name, notes, change, status, reason) => {
    expect(decide(notes, change)[2]).toMatchObject({ name: 'integration', status, reason });
  });

  test('no agent can skip a step that always runs, and one with no command is not configured', () => {
    const steps = decide({ 'step-unit': 'skip: slow', 'step-static': 'run: surely' });
    expect(steps.slice(0, 2).map(({ status }) => status)).toEqual(['not-configured', 'not-run']);
    expect(steps).toHaveLength(8);
  });

  test('an agent’s reason cannot add a cell to the table, and the table alone is replaced in a body', () => {
    const steps = decide({ 'step-integration': 'skip: a` | passed | $& @everyone' });
    expect(stepsTable(steps)).toContain("| skipped | the agent says `a' \\| passed \\| $& @everyone` |");
    const body = (shown) => `Lead\n\n### Testing steps\n\n${stepsTable(shown)}\n\n### More\n\n| a |`;
    expect(withSteps(body(decide({})), steps)).toBe(body(steps));
  });
});

const treeOf = (files) => ({
  entries: new Map(Object.keys(files).map((path) => [path, { mode: '100644' }])),
  text: async (path) => files[path],
});

describe('what takes a person', () => {
  const settings = {
    steps: {
      static: { run: 'node --check server.js' },
      smoke: { run: 'sh ./ops/smoke.sh index.html' },
      local_run: { run: 'node server.js' },
    },
    deploy: { run: 'make && ./ops/ship.sh', high_risk_paths: ['db/'] },
  };
  const concerns = (paths, result = {}) =>
    concernsOf({ outcome: 'green', ...result }, { paths, tree: treeOf({}) }, settings);

  test.each([
    'ratchet.yaml',
    '.ratchet/prompts/steps.md',
    'plan/0009-more.md',
    '.gitea/workflows/ci.yml',
    'docs/CODEOWNERS',
    'ops/ship.sh',
    'ops/smoke.sh',
    'db/1.sql',
  ])('a change to %s', async (path) => expect(await concerns([path])).toEqual([expect.stringContaining(path)]));

  test('a review verdict and a held review, but no change to the app', async () => {
    expect(await concerns(['index.html', 'server.js'])).toEqual([]);
    const verdict = { findings: [{ severity: 'review', rule: 'no_proof' }] };
    expect(await concerns([], { outcome: 'review', verdict })).toEqual(['the verdict is review: no_proof']);
    expect(await concerns([], { outcome: 'review', review: { blocking: ['x'] } })).toEqual([
      'the reviewing agent holds it back',
    ]);
  });

  const APP = { 'src/app.js': '', 'server.js': '', 'web/index.html': '', 'test/app.test.js': '', 'README.md': '' };
  /** Of all the files, those that a change could not touch without a person. */
  async function guarded(given, files) {
    const all = { ...APP, ...files };
    const said = await concernsOf({ outcome: 'green' }, { paths: Object.keys(all), tree: treeOf(all) }, given);
    return said.map((concern) => /it changes (.*),/.exec(concern)[1]);
  }

  test.each([
    [
      './ship.sh',
      {
        'ship.sh':
          '# not server.js\n. "$(dirname "$0")/a/env"\nif timeout 5 $HERE/up.sh; then cp web/index.html /x; fi',
        'a/env': 'cd b && python3 -m push.cloud',
        'c/up.sh': 'exec node \\\n  src/migrate.js',
        'push/cloud.py': 'import keys',
        'keys.py': '',
        'src/migrate.js': 'require("./db"); spawnSync("ruby", ["seed.rb"]);',
        'src/db.js': '',
        'seed.rb': '',
      },
    ],
    ['uv run -q up.py && go run ./cmd/ship; php tell.php', { 'up.py': '', 'cmd/ship/main.go': '', 'tell.php': '' }],
    ['sh ops/ship.sh', { 'ops/ship.sh': 'for hook in ops/hooks/*; do "$hook"; done', 'ops/hooks/10-new': '' }],
    [
      'npm run deploy',
      {
        'package.json': JSON.stringify({
          scripts: { start: 'node server.js', predeploy: 'node pack.mjs', deploy: 'npx wrangler deploy' },
        }),
        'pack.mjs': 'put(readFileSync("src/app.js"), [\n  `src/app.js`]); fork("./sign.js");',
        'sign.js': 'class Key {\n  constructor() {}\n}',
        'wrangler.toml': '',
        'webpack.config.js': '',
      },
    ],
    [
      'make deploy',
      {
        Makefile:
          'run:\n\tnode server.js\ndeploy: pack\n\t@$(MAKE) send\npack:\n\t@node pack.js\nsend:\n\tperl send.pl\n',
        'pack.js': '',
        'send.pl': '',
      },
    ],
    ['python manage.py migrate', { 'manage.py': '', 'shop/migrations/0002_drop.py': '' }],
    ['npx playwright test', { 'e2e/login.spec.ts': '', 'playwright.config.ts': '' }],
    ['pytest tests/live/', { 'tests/live/test_login.py': '', 'tests/conftest.py': '' }],
    ['./ship.sh', { 'ship.sh': 'test -n "$TOKEN"' }],
    ['./ship.sh', { 'ship.sh': 'cd cloud && ./ship.sh', 'cloud/ship.sh': '' }],
    [
      'make deploy',
      {
        Makefile: 'deploy:\n\t$(MAKE) -C cloud push\n\tmake -f send.mk send\n',
        'cloud/Makefile': 'push:\n\t$(PYTHON) push.py\n',
        'push.py': '',
        'send.mk': 'send:\n\t.venv/bin/python send.py && npx zx tell.mjs\n',
        'send.py': '',
        'tell.mjs': '',
      },
    ],
    [
      'npm ci && pnpm --filter @shop/api deploy',
      {
        'package.json': JSON.stringify({ scripts: { postinstall: 'node patch.js' } }),
        'patch.js': '',
        'apps/api/package.json': JSON.stringify({ scripts: { deploy: 'node up.js' } }),
        'apps/api/up.js': '',
        'apps/api/fly.toml': '',
      },
    ],
    [
      'docker compose up && terraform apply && ansible-playbook plays/site.yml && kubectl apply -k k8s/prod; cd web && vercel',
      {
        'compose.yaml': '',
        'cloud/dns/main.tf': '',
        'plays/site.yml': '',
        'k8s/base/job.yaml': '',
        'web/vercel.json': '',
        'web/Dockerfile': '',
      },
    ],
  ])('all that `%s` runs with credentials, and no more of the app', async (run, files) => {
    expect(await guarded({ deploy: { run, env: ['TOKEN'] } }, files)).toEqual(Object.keys(files));
    expect(await guarded({ steps: { smoke: { run, env: ['TOKEN'] } } }, files)).toEqual(Object.keys(files));
  });

  test('every test, where a runner with credentials names none', async () => {
    expect(await guarded({ steps: { smoke: { run: 'node --test', env: ['TOKEN'] } } })).toEqual(['test/app.test.js']);
  });

  test('not the package that a script lies in, or that it imports one file of', async () => {
    const files = { 'web/ship.sh': 'python3 ../up.py', 'up.py': 'from shop.version import N', 'shop/version.py': '' };
    const rest = { 'web/go.mod': '', 'web/src/en.yml': '', 'shop/__init__.py': '', 'shop/cart.py': '' };
    const held = (given) => guarded(given, { ...files, ...rest });
    expect(await held({ deploy: { run: 'web/ship.sh', env: ['TOKEN'] } })).toEqual(Object.keys(files));
    expect(await held({ steps: { smoke: { run: 'web/ship.sh' } } })).toEqual(['web/ship.sh', 'up.py']);
  });

  test('the helpers of a step that has no credentials, but not the app or the tests that it runs', async () => {
    const files = {
      'ops/smoke.sh': 'node server.js & node ops/probe.js; node --test test/app.test.js',
      'ops/probe.js': 'require("./lib/ask"); require("../src/app");',
      'ops/lib/ask.js': '',
    };
    const steps = { smoke: { run: './ops/smoke.sh' } };
    expect(await guarded({ steps }, { ...files, 'ops/notes.md': '' })).toEqual(Object.keys(files));
  });
});

const RULES = { maxReturns: 3, maxReworks: 5 };
const PULL = { id: 9, state: 'open', head: 'head', base: 'main', author: 'bot' };
const MERGED = { state: 'merged' };
const LIVE = { deployment: { commit: 'tip', isLive: true } };
const TESTED = { ...LIVE, isTested: true };
const review = (decision, commit = 'head', author = 'ann') => ({ decision, commit, author });
const check = (name, state = 'success') => ({ name, state });
const said = (...kinds) => kinds.map((kind) => ({ kind, key: kind, author: 'ann', text: '' }));

function entry({
  pull,
  shipment,
  item,
  order,
  protection,
  statuses = [],
  reviews = [],
  decisions = [],
  revert,
  slug = 'a',
}) {
  const view = { statuses, reviews, protection: { requiredStatuses: [], canMerge: true, ...protection } };
  return {
    order: { ...goneOrder(slug, slug, slug), stage: 'live', ...order },
    item: { id: 1, state: 'open', labels: [], ...item },
    pull: pull === null ? undefined : { ...PULL, ...pull },
    ledger: { ...BLANK_LEDGER, shipment: { gate: 'after-deploy', commit: 'head', concerns: [], ...shipment } },
    requests: [],
    shipping: shipment?.end ? undefined : { decisions, revert, view },
  };
}

function observed(...facts) {
  const policy = { source: 'base', settings: { gate: 'after-deploy', deploy: { run: 'ship' } }, ...facts[0].policy };
  const line = { branch: 'main', base: { id: 'tip' }, policy };
  return { entries: facts.map(entry), failures: [], roster: { items: {} }, line };
}

const standings = (...facts) => assess(observed(...facts), RULES, 1000);

describe('the merge', () => {
  const concerned = { concerns: ['the verdict is review'] };
  const thirty = Array.from({ length: 30 }, (_, index) => check(`job ${index}`));

  test.each([
    ['nothing stands in its way', {}],
    [
      'the required checks pass',
      { protection: { requiredStatuses: ['ci/*', 'a (b)'] }, statuses: [check('ci/x/y'), check('a (b)')] },
    ],
    ['a writer approved this commit', { shipment: concerned, reviews: [review('approved')] }],
    ['an objection was lifted', { reviews: [review('changes-requested', 'old'), review('approved')] }],
    ['a refusal was under other facts', { shipment: { stall: { facts: 'other', untilMs: 2000 } } }],
  ])('goes ahead where %s', (_name, facts) => {
    expect(standings(facts)[0]).toMatchObject({ next: 'ship', leg: 'merge' });
  });

  test.each([
    ['the verdict is review', { shipment: concerned }, /must approve or merge it: the verdict/],
    ['the item became high in risk', { order: { risk: 'high' } }, /high in risk/],
    ['the approval is stale', { shipment: concerned, reviews: [review('approved', 'old')] }, /must approve/],
    ['the approval names no commit', { shipment: concerned, reviews: [review('approved', null)] }, /must approve/],
    ['the approval is its own', { shipment: concerned, reviews: [review('approved', 'head', 'bot')] }, /must approve/],
    [
      'one asks for changes',
      { reviews: [review('changes-requested', 'old'), review('approved', 'head', 'bo')] },
      /ann asked/,
    ],
    [
      'a required check is absent',
      { protection: { requiredStatuses: ['ci'] }, statuses: [check('ratchet/verify')] },
      /ci has not/,
    ],
    ['the required checks are not known', { protection: { requiredStatuses: 'unknown' } }, /required_checks/],
    ['a check is under way', { statuses: [check('ci', 'pending')] }, /under way/],
    ['the 31st check is red', { statuses: [...thirty, check('last', 'failure')] }, /last fails/],
    [
      'its token could bypass a rule',
      { protection: { requiredApprovals: 2 }, reviews: [review('approved')] },
      /2 approvals/,
    ],
    ['its token may not merge', { protection: { canMerge: false } }, /only a person/],
    ['someone else has pushed', { pull: { head: 'other' } }, /has pushed/],
    ['it is aimed elsewhere', { pull: { base: 'release' } }, /aimed at release/],
    ['a writer rejected it', { decisions: said('reject') }, /ann rejected/],
    ['a writer may have rejected it', { decisions: said('unclear') }, /ann may have rejected/],
    ['nothing deploys', { policy: { settings: { gate: 'after-deploy' } } }, /no `deploy`/],
  ])('waits where %s', (_name, facts, reason) => {
    const [standing] = standings(facts);
    expect(standing).toMatchObject({ state: 'in-review', reason: expect.stringMatching(reason) });
    expect(standing.next).toBeUndefined();
  });

  test('is not made for a closed item', () => {
    expect(standings({ item: { state: 'closed' } })[0].next).toBeUndefined();
  });

  test('is not tried again at once after a refusal', () => {
    const { entries, line } = observed({});
    const facts = mergeFacts(PULL, entries[0].shipping.view, line);
    const legUntil = (untilMs) => standings({ shipment: { stall: { facts, untilMs, reason: 'no' } } })[0].leg;
    expect([legUntil(2000), legUntil(500)]).toEqual([undefined, 'merge']);
  });

  test.each([
    ['untested', LIVE, undefined],
    ['being reverted', { ...TESTED, undo: {}, stuck: 'it conflicts' }, undefined],
    ['only waiting for its judge', TESTED, 'merge'],
  ])('of another item, while one is %s', (_name, shipment, leg) => {
    expect(standings({ pull: MERGED, shipment }, { slug: 'b' })[1].leg).toBe(leg);
  });
});

describe('merged work', () => {
  const undo = { reason: 'bad', commit: 'head', pull: 10 };
  test.each([
    ['is deployed', {}, {}, 'in-progress', 'deploy'],
    ['is deployed although the merge closed its item', {}, { item: { state: 'closed' } }, 'in-progress', 'deploy'],
    ['is tested before an accept counts', LIVE, { decisions: said('accept') }, 'in-progress', 'test'],
    ['waits for its judge', TESTED, {}, 'in-review', undefined],
    ['ends when accepted', TESTED, { decisions: said('accept') }, 'in-progress', 'end'],
    ['is not reverted on an unclear word', TESTED, { decisions: said('unclear') }, 'in-review', undefined],
    ['follows the last word', TESTED, { decisions: said('accept', 'reject') }, 'in-progress', 'reject'],
    ['has its comment posted first', { ...TESTED, note: {} }, { decisions: said('reject') }, 'in-progress', 'tell'],
    ['stays with a person', { stuck: 'why' }, {}, 'needs-human', undefined],
    ['goes on at their word', { stuck: 'why' }, { decisions: said('retry') }, 'in-progress', 'resume'],
    ['is reverted once', { undo }, { revert: PULL, decisions: said('reject') }, 'in-progress', 'merge-revert'],
    [
      'has no revert merged over a red check',
      { undo },
      { revert: PULL, statuses: [check('ci', 'failure')] },
      'in-review',
      undefined,
    ],
    ['has its revert deployed', { undo }, { revert: MERGED }, 'in-progress', 'deploy'],
    ['needs a person whose revert was closed', { undo }, { revert: { state: 'closed' } }, 'needs-human', undefined],
    [
      'does not start again',
      { undo, end: 'reverted' },
      { order: { task: { statement: 'changed' } } },
      'done',
      undefined,
    ],
    ['is not shipped where it was offered under the default gate', { gate: 'before-merge' }, {}, 'done', undefined],
    ['is not shipped on the word of a checkout', {}, { policy: { source: 'checkout' } }, 'done', undefined],
  ])('%s', (_name, shipment, facts, state, leg) => {
    const [standing] = standings({ pull: MERGED, shipment, ...facts });
    expect([standing.state, standing.leg]).toEqual([state, leg]);
  });

  test.each([
    [TESTED, 'blocked'],
    [{ undo, end: 'reverted' }, 'blocked'],
    [{ end: 'accepted' }, 'ready'],
  ])('%j leaves its dependant %s', (shipment, state) => {
    const dependant = { slug: 'b', pull: null, order: { blockedBy: ['a'] } };
    expect(standings({ pull: MERGED, shipment }, dependant)[1].state).toBe(state);
  });

  test('finishes a deployment that was begun before it starts another', () => {
    const facts = observed({ pull: MERGED }, { slug: 'b', pull: MERGED, shipment: { deployment: { commit: 'old' } } });
    const ships = reconcile(facts, RULES, 1000).filter(({ kind }) => kind === 'ship');
    expect(ships.map(({ standing }) => standing.order.slug)).toEqual(['b', 'a']);
  });
});
