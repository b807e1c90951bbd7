import { failure, fullName, openReport } from './shared/report.ts';

interface FileResult {
  readonly testFilePath: string;
  readonly testExecError?: unknown;
  readonly failureMessage?: string | null;
  readonly testResults: readonly {
    readonly ancestorTitles: readonly string[];
    readonly title: string;
    readonly status: string;
    readonly failing?: boolean;
    readonly failureMessages: readonly string[];
  }[];
}

export default class JestReporter {
  readonly #report = openReport();

  onTestResult(_test: unknown, { testFilePath: file, testExecError, failureMessage, testResults }: FileResult): void {
    if (testExecError) this.#report.fault(file, failureMessage?.replace(/^.*failed to run\S*/, '') ?? testExecError);
    for (const { ancestorTitles, title, status, failing, failureMessages } of testResults) {
      const name = fullName([...ancestorTitles, title]);
      if (status === 'failed') this.#report.row({ file, name, status, ...failure(failureMessages[0], file) });
      else this.#report.row({ file, name, status: status === 'passed' && !failing ? 'passed' : 'skipped' });
    }
  }

  onRunComplete(): void {
    this.#report.write({ type: 'end' });
  }
}
