import { relative } from 'node:path';
import { failure, fullName, openReport } from './shared/report.ts';

interface Task {
  readonly name: string;
  readonly fails?: boolean;
  readonly tasks?: readonly Task[];
  readonly result?: { readonly state: string; readonly errors?: readonly unknown[] };
}

interface Config {
  readonly root: string;
  readonly dir?: string;
  exclude: string[];
  bail?: number;
  passWithNoTests?: boolean;
  readonly isolate?: boolean;
  readonly pool?: string;
  readonly poolOptions?: Record<string, { isolate?: boolean; singleFork?: boolean; singleThread?: boolean }>;
  readonly dangerouslyIgnoreUnhandledErrors?: boolean;
}

interface Vitest {
  readonly config: Config;
  readonly projects: readonly { readonly config: Config }[];
  readonly state: {
    getFiles(): (Task & { readonly filepath: string; readonly projectName?: string })[];
    getUnhandledErrors(): unknown[];
  };
}

export default class VitestReporter {
  readonly #report = openReport();
  #vitest: Vitest | undefined;

  /** Vitest looks for test files only after this. */
  onInit(vitest: Vitest): void {
    this.#vitest = vitest;
    const { skip, only } = this.#report.plan;
    if (only) vitest.config.passWithNoTests = true;
    for (const { config } of [vitest, ...vitest.projects]) {
      const asGlob = (file: string): string =>
        relative(config.dir ?? config.root, file).replace(/[*?[\]{}()!]/g, '\\$&');
      config.exclude = [...config.exclude, ...skip.map(asGlob)];
      config.bail = 0;
      if (sharesProcess(config)) this.#report.write({ type: 'shared' });
    }
  }

  onTestRunEnd(): void {
    const vitest = this.#vitest;
    if (!vitest) return;
    this.#vitest = undefined;
    const files = vitest.state.getFiles().toSorted((a, b) => (a.projectName ?? '').localeCompare(b.projectName ?? ''));
    for (const file of files) this.#write(file, file.filepath, []);
    const unhandled = vitest.config.dangerouslyIgnoreUnhandledErrors ? [] : vitest.state.getUnhandledErrors();
    for (const error of unhandled) this.#report.fault(undefined, error, '(unhandled error)');
    this.#report.write({ type: 'end' });
  }

  /** The same moment, as Vitest named it before version 3. */
  onFinished(): void {
    this.onTestRunEnd();
  }

  #write({ fails, tasks, result }: Task, file: string, titles: readonly string[]): void {
    const name = fullName(titles);
    const [error] = result?.errors ?? [];
    if (tasks) {
      if (error) this.#report.fault(file, error, name || undefined);
      for (const task of tasks) this.#write(task, file, [...titles, task.name]);
    } else if (result?.state === 'fail') {
      this.#report.row({ file, name, status: 'failed', ...failure(error, file) });
    } else {
      this.#report.row({ file, name, status: result?.state === 'pass' && !fails ? 'passed' : 'skipped' });
    }
  }
}

function sharesProcess({ isolate, pool = 'forks', poolOptions }: Config): boolean {
  const options = poolOptions?.[pool];
  const isShared = (options?.isolate ?? isolate) === false || options?.singleFork || options?.singleThread;
  return isShared || !['forks', 'threads'].includes(pool);
}
