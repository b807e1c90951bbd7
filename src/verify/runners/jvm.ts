// Maven and Gradle take no hook, and are told which test classes to run through their own settings.
import { mkdir, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Env } from '../../base/host.ts';
import type { Workspace } from '../../sandbox/workspace.ts';
import type { Selection } from './protocol.ts';

const CLASS_NAME = /^[\p{L}\p{N}_]+$/u;

/** Whether the reports that a run wrote all come from Surefire or Gradle's test tasks, which obey `selectClasses`. */
export function selectsClasses(written: readonly string[]): boolean {
  const reports = written.filter((path) => /\/TEST-[^/]*\.xml$/.test(path));
  return reports.length > 0 && reports.every((path) => /\/surefire-reports\/|(^|\/)build\/test-results\//.test(path));
}

/** Limits a run to the classes of these files, and returns the variables that it needs for that. */
export async function selectClasses(workspace: Workspace, { only, skip }: Selection): Promise<Env> {
  const isJava = (file: string): boolean => file.endsWith('.java');
  if (![...only, ...skip].some(isJava)) return {};
  // An empty list would stand for every class.
  const names = ['NoSuchTest', ...only.filter(isJava).map((file) => posix.parse(file).name)];
  if (!names.every((name) => CLASS_NAME.test(name))) return {};

  const scripts = join(workspace.home.onHost, '.gradle/init.d');
  const includes = names.map((name) => `includeTestsMatching '*${name}'; includeTestsMatching '*${name}$*'`);
  await mkdir(scripts, { recursive: true });
  await writeFile(
    join(scripts, 'ratchet.gradle'),
    `allprojects { tasks.withType(Test) { filter { setFailOnNoMatchingTests(false); ${includes.join('; ')} } } }\n`,
  );
  // Before version 3, Surefire leaves out a class's nested tests unless a pattern matches them too.
  const classes = names.map((name) => `${name}*`);
  const surefire = `-Dtest=${classes.join()} -DfailIfNoTests=false -Dsurefire.failIfNoSpecifiedTests=false`;
  return forShortRun(workspace, surefire);
}

/** Half of a short Maven run goes to optimising Maven's own code. Tests have a JVM of their own, which this leaves alone. */
export function forShortRun(workspace: Workspace, properties = ''): Env {
  return { MAVEN_OPTS: `-XX:TieredStopAtLevel=1 ${workspace.environment({})['MAVEN_OPTS'] ?? ''} ${properties}` };
}
