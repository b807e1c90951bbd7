import { capture, type ProcessResult } from '../base/output.ts';
import { startProcess } from '../base/process.ts';
import type { Project } from '../project/project.ts';
import { startLeashed } from '../runtime/leash.ts';
import type { FlowWorld } from './ports.ts';

/** Runs a flow's commands as the user would: in the checkout, with their environment and network. */
export function commandsIn({ repo, host }: Project, report: FlowWorld['report']): FlowWorld['execute'] {
  return async ({ role, text, variables, timeoutMs }, lease) => {
    const signal = AbortSignal.any([host.signal, lease.signal]);
    // A later line must not hide the failure of an earlier one. `observe` and sources answer in words.
    const isScript = text.trim().includes('\n') && !['observe', 'source'].includes(role);
    const spec = {
      argv: ['/bin/sh', isScript ? '-ec' : '-c', text],
      cwd: repo.root,
      env: { ...host.env, ...variables },
      signal,
    };
    const running = role === 'run' ? startLeashed(lease, spec) : startProcess(spec);
    const result = await capture(running, {
      timeoutMs,
      signal,
      onOutput: (chunk) => report({ type: 'output', chunk }),
    });
    const failure = failureOf(result, timeoutMs);
    return { stdout: result.stdout, failure: failure && `${role} ${failure}` };
  };
}

function failureOf({ status, ending }: ProcessResult, timeoutMs: number): string | undefined {
  if (ending === 'timeout') return `was stopped after ${timeoutMs / 1000} s (timeout_s)`;
  if (ending === 'flood') return 'was stopped for printing more than 1 GiB';
  return status === 0 ? undefined : `exited with status ${status}`;
}
