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

const TEST_NAME =
  /([._](test|spec|test-d)\.[cm]?[jt]sx?|^tests?\.[cm]?[jt]s|^test_.*\.py|_test\.(py|go)|^tests\.py|(^|_)tests\.rs|\.bats|\.t)$/;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|test-d|(?<!(^|\/)(src|lib)\/.*)(specs?|e2e))\//;
const SUPPORT_FOLDER =
  /(^|\/)(__mocks__|__snapshots__|__fixtures__|tap-snapshots|tests?[-_]?(data|fixtures|helpers?|support|utils))\/|^(fixtures|golden|snapshots)\//;
const SUPPORT_NAME =
  /^(conftest\.py|setup[-.]?tests?\.\w+|tests?[-._]?(setup|helpers?|utils?)\.\w+|.*\.(snap|snapshot|ambr))$/i;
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

/** A file's role as far as its path tells. A project's own commands and reports can say more. */
export function roleByPath(path: string): Role {
  const name = posix.basename(path);
  const inTests = TEST_FOLDER.test(path);
  const isFixture = SUPPORT_FOLDER.test(path) || (inTests && HELPER.test(path.slice(path.search(TEST_FOLDER) + 1)));
  if (CONFIG_PATH.test(path) || TOOLCHAIN_PATH.test(path) || CONFIG_NAMES.some((pattern) => pattern.test(name)))
    return isFixture ? 'support' : 'config';
  // In Java's layout, the folders below these are packages, whatever their names.
  const sourceSet = /(?:^|\/)src\/(main|test)\/java\//.exec(path);
  const isOutsideTests = sourceSet && !TEST_FOLDER.test(path.slice(0, sourceSet.index + 1));
  if (isOutsideTests && sourceSet[1] === 'main') return 'source';
  if (isOutsideTests && /^Test|(Tests?|TestCase|IT)\.java$/.test(name)) return 'test';
  if (SUPPORT_FOLDER.test(path) || SUPPORT_NAME.test(name)) return 'support';
  if (TEST_NAME.test(name)) return 'test';
  if (!inTests) return 'source';
  // pytest and Go only collect files of the names above.
  return !isFixture && ['javascript', 'rust', 'java'].includes(languageOf(path) ?? '') ? 'test' : 'support';
}
