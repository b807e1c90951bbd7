import type { TreeFiles } from '../tree-files.ts';
import type { Detected, Stack } from './stack.ts';

/** `target` and `build` themselves are also names that source folders have. */
const IN_TARGET = '*classes/ surefire*/ failsafe-reports/ maven-*/ generated-*sources/ site/ *.jar *.war jacoco.exec';
const IN_BUILD =
  'classes/ test-results/ reports/tests/ reports/problems/ tmp/compile*/ tmp/jar/ libs/*.jar resources/main/ resources/test/';
const GRADLE_FILES = ['build.gradle', 'build.gradle.kts', 'settings.gradle', 'settings.gradle.kts'];

export const javaStack: Stack = {
  installed: [],
  litter: [
    '.gradle/',
    ...IN_TARGET.split(' ').map((name) => `**/target/${name}`),
    ...IN_BUILD.split(' ').map((name) => `**/build/${name}`),
  ],
  manifests: /^(pom\.xml|.*\.gradle(\.kts)?|gradle\.(properties|lockfile)|.*\.versions\.toml)$/,
  registries: ['repo.maven.apache.org', 'repo1.maven.org', '*.gradle.org'],

  async detect(files): Promise<Detected | undefined> {
    if (files.has('pom.xml')) return maven(files);
    return GRADLE_FILES.some((file) => files.has(file)) ? gradle(files) : undefined;
  },
};

function maven(files: TreeFiles): Detected {
  const mvn = `${files.has('mvnw') ? '$(command -v mvn || echo ./mvnw)' : 'mvn'} --batch-mode --offline`;
  // Otherwise a failing test keeps the modules that depend on its module from being tested.
  const test = `${mvn} --fail-at-end -Dmaven.test.failure.ignore test`;
  return { name: 'maven', checks: { build: `${mvn} compile`, test }, installsTo: [] };
}

async function gradle(files: TreeFiles): Promise<Detected> {
  const wrapper = await files.text('gradle/wrapper/gradle-wrapper.properties');
  const wanted = /^distributionUrl=.*\/(gradle-[\w.-]+)\.zip/m.exec(wrapper ?? '')?.[1];
  // The wrapper must write beside the distribution that it has downloaded, and that is read-only here.
  const program = wanted
    ? `$(ls ~/.gradle/wrapper/dists/${wanted}/*/*/bin/gradle 2>/dev/null || echo gradle)`
    : 'gradle';
  const run = `${program} --offline --no-daemon`;
  return { name: 'gradle', checks: { build: `${run} classes`, test: `${run} --continue test` }, installsTo: [] };
}
