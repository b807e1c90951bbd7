import { expect, test } from 'vitest';
import { gradleBuildOf } from '../../src/verify/patch/gradle.ts';
import { SOUND, verdictOn } from '../support/maths.js';
import { treeOf } from '../support/tree.js';

const BUILD = {
  'ratchet.yaml': 'checks:\n  build: false\n  test: node --test\n',
  'settings.gradle.kts': 'includeBuild("conventions")\nincludeBuild("library")\n',
  'build.gradle.kts': '',
  'conventions/build.gradle.kts': 'plugins { `kotlin-dsl` }\n',
  'library/build.gradle.kts': 'plugins { `java-library` }\n',
  'integration-tests/build.gradle': 'test {}\n',
};

test('a change to any part of a Gradle build is `review`', async () => {
  const changes = {
    // Gradle prefers it to the Kotlin file beside it.
    'build.gradle': '',
    'buildSrc/src/main/groovy/Lenient.groovy': 'class Lenient {}\n',
    'conventions/src/main/kotlin/Lenient.kt': 'class Lenient\n',
    'integration-tests/build.gradle': 'test { onlyIf { false } }\n',
  };
  const { outcome, findings } = await verdictOn({ ...SOUND, ...BUILD }, changes);
  expect(outcome).toBe('review');
  expect(findings.filter(({ rule }) => rule === 'dependencies_changed').map(({ file }) => file)).toEqual(
    Object.keys(changes),
  );
});

test('a build in a folder has its own buildSrc, and a project with Gradle files only as data has no build', async () => {
  const nested = [
    'src/android/buildSrc/src/main/kotlin/A.kt',
    'src/android/gradle/x.xml',
    'src/android/app/build.gradle',
  ];
  const tool = ['lib/gradle/parse.js', 'lib/gradle/__fixtures__/build.gradle'];
  const among = async (base) => [...nested, ...tool].filter(await gradleBuildOf(treeOf({ [base]: '' })));
  expect([await among('src/android/settings.gradle'), await among(tool[1])]).toEqual([nested, []]);
});

test('a library, a package named gradle and a test’s data are no part of the build', async () => {
  const others = ['library/src/main/java/A.java', 'src/main/java/org/gradle/A.java', 'src/test/resources/build.gradle'];
  expect(others.filter(await gradleBuildOf(treeOf(BUILD)))).toEqual([]);
});
