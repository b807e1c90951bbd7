import { posix } from 'node:path';
import { languageOf } from './syntax/parse.ts';

/**
 * What a file is to the measurement.
 * - `test`: it holds tests.
 * - `support`: a helper, fixture or snapshot of tests.
 * - `config`: it steers a runner, a check or Ratchet.
 * - `source`: all else, and what is measured.
 */
export type Role = 'test' | 'support' | 'config' | 'source';

/** Names that only tests have, and names that a product's module may have too. */
const SURE_TEST_NAME = /([.](test|spec|test-d|e2e-spec)\.[cm]?[jt]sx?|_test\.go|\.bats|\.t)$/;
const TEST_NAME = /(_(test|spec)\.[cm]?[jt]sx?|^tests?\.[cm]?[jt]s|^test_.*\.py|_test\.py|^tests\.py|(^|_)tests\.rs)$/;
const TEST_FOLDER = /(^|\/)(_?tests?|__tests__|test-d|(unit|integration|e2e|functional)[-_]?tests?)\//;
/** Outside `src` and `lib`, these hold tests too. */
const LIKELY_TEST_FOLDER = /^testing\/|(^|\/)(e2e\/|specs?\/(?!src\/))/;
/** What lies here is data, even where it looks like a test. */
const DATA_FOLDER =
  /(^|\/)(__mocks__|__snapshots__|__fixtures__|tap-snapshots|_?tests?[-_]?(data|fixtures))\/|^(fixtures|golden|snapshots)\//;
/** Go and Rust keep their tests in `_test.go` and `tests/`, and leave these names to packages and modules. */
const PACKAGE_NAME = /(?<=^|\/)(specs?|testing|test(?=\/src\/)|(?<=src\/.*)fixtures)(?=\/.*\.(go|rs)$)/g;
const SUPPORT_FOLDER = /(^|\/)(_?fixtures_?|tests?[-_]?(helpers?|support|utils?)|internal\/test\w+)\//;
const SUPPORT_NAME =
  /^(conftest\.py|setup[-.]?tests?\.\w+|(.*\.)?tests?[-._]?(setup|helpers?|utils?)\.\w+|.*\.(snap|snapshot|ambr|golden|(fixtures?|mocks?|approved)\.\w+))$/i;
/** Maven's and Gradle's layout. The folders below a source set are packages, whatever their names. */
const SOURCE_SET = /(?:^|\/)src\/(\w+)\/(?:java\d*|kotlin|groovy|scala|resources)\//;
const HELPER = /(^|\/)(_[^/]*|helpers?|fixtures?|utils?|support|common|setup|mocks?|data|resources)(\/|\.\w+$)/;

const CONFIG_NAMES = [
  /^ratchet\.yaml$/,
  /^(vitest|vite|jest|babel|eslint|oxlint|ava|c8|nyc|playwright|karma)[\w.-]*\.(config|conf|setup|workspace|projects)\.\w+$/,
  /^(vitest|vite|jest|babel|eslint|oxlint|ava|c8|nyc|playwright|karma)\.(config|conf|setup|workspace|projects)\b/,
  /^\.(mocharc|babelrc|swcrc|eslintrc|eslintignore|oxlintrc|c8rc|nycrc|taprc|tapeignore|borp|npmrc|yarnrc|pnpmfile)\b/,
  /^([tj]sconfig.*\.json|node\.config\.json|biome\.jsonc?|bunfig\.toml|mocha\.opts|\.env\.test.*)$/,
  /^(\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|noxfile\.py|\.coveragerc|\.?mypy\.ini|\.?ruff\.toml|\.flake8)$/,
  /^(\.?pylintrc|pyrightconfig\.json|(site|user)customize\.py|.*\.pth)$/,
  /^(go\.work|\.golangci\.\w+|rust-toolchain(\.toml)?|\.?clippy\.toml|mvnw|gradlew|junit-platform\.properties|testng\.xml)$/,
];
const CONFIG_PATH =
  /^(\.github\/workflows|\.gitea\/workflows|\.circleci|\.ci|\.ratchet)\/|^\.gitlab-ci\.yml$|(^|\/)(node_modules|\.venv|[^/]+\.(dist|egg)-info)\//;
/** Settings of Cargo, Maven and Gradle, extensions that JUnit loads by itself, and Go's vendored dependencies. */
const TOOLCHAIN_PATH =
  /(^|\/)(\.cargo\/|\.mvn\/|gradle\/wrapper\/|\.config\/nextest\.toml$|META-INF\/services\/org\.(junit|testng)\.|vendor\/(modules\.txt|.*\.go)$)/;

export const LOGBOOK_FOLDER = '.ratchet/logbook';

/** What a campaign wrote about itself. It steers no check, and as `config` it is left out of what checks see. */
export function isLogbookEntry(path: string): boolean {
  return path.startsWith(`${LOGBOOK_FOLDER}/`) && path.endsWith('.md');
}

/** A file's role as far as its path tells. Its text, the code around it and the runner's reports can say more. */
export function roleByPath(fullPath: string): Role {
  const path = fullPath.replace(PACKAGE_NAME, 'package');
  const name = posix.basename(path);
  const inTests = belowTests(path);
  const isInHelpers = HELPER.test(inTests ?? '');
  const isFixture = DATA_FOLDER.test(path) || SUPPORT_FOLDER.test(path) || isInHelpers;
  if (CONFIG_PATH.test(path) || TOOLCHAIN_PATH.test(path) || CONFIG_NAMES.some((pattern) => pattern.test(name)))
    return isFixture ? 'support' : 'config';
  const inSourceSet = roleInSourceSet(path);
  if (inSourceSet) return inSourceSet;
  if (DATA_FOLDER.test(path)) return 'support';
  if (SURE_TEST_NAME.test(name) || (name.endsWith('.py') && TEST_NAME.test(name))) return 'test';
  if (SUPPORT_FOLDER.test(path) || SUPPORT_NAME.test(name)) return 'support';
  if (TEST_NAME.test(name)) return 'test';
  if (inTests === undefined) return 'source';
  // pytest and Go only collect files of the names above.
  return !isInHelpers && ['javascript', 'rust', 'java'].includes(languageOf(path) ?? '') ? 'test' : 'support';
}

/** The rest of a path that enters a folder of tests. */
function belowTests(path: string): string | undefined {
  const found = TEST_FOLDER.exec(path) ?? LIKELY_TEST_FOLDER.exec(path.replace(/(^|\/)(src|lib)\/.*/, '$1$2/'));
  return found ? path.slice(found.index + found[0].length) : undefined;
}

function roleInSourceSet(path: string): Role | undefined {
  const found = SOURCE_SET.exec(path);
  if (!found || TEST_FOLDER.test(path.slice(0, found.index + 1))) return undefined;
  const [, set = ''] = found;
  if (/^main$|Main$/.test(set)) return 'source';
  if (!/^(test|it$)|Test/.test(set)) return undefined;
  if (/\/(Test\w*|\w*(Tests?|TestCase|IT|Spec))\.(java|kt|groovy|scala)$/.test(path)) return 'test';
  return TEST_FOLDER.test(path) ? undefined : 'support';
}

/** No product has a file at such a path, whatever imports it. */
export function isSurelyOfTests(path: string): boolean {
  return SURE_TEST_NAME.test(path) || /^tests?(\/|\.\w+$)|(^|\/)(__\w+__|testdata)\/|\.(snap|golden)$/.test(path);
}
