import { realpath } from 'node:fs/promises';
import { dirname, join, parse, relative } from 'node:path';
import { RatchetError } from '../base/errors.ts';
import { decodeText, isInside, readUserFile } from '../base/files.ts';
import { MAX_YAML_BYTES } from '../project/yaml-document.ts';
import { parseYaml, type YamlFile } from '../project/yaml.ts';
import { findFaults } from './faults.ts';
import type { Action, Flow, FlowStep, Loop } from './flow.ts';
import { flowSchema, type FlowFile, type StepEntry } from './schema.ts';

const DEFAULT_TIMEOUT_S = 3600;

export interface Diagnostic {
  readonly code: string;
  readonly file: string;
  readonly line: number;
  readonly message: string;
  readonly hint: string;
}

export type CheckedFlow = { readonly flow: Flow } | { readonly diagnostics: readonly [Diagnostic, ...Diagnostic[]] };

/** With a `checkout`, a flow in it that names itself nothing is named by its path, since many files may be `flow.yaml`. */
export async function readFlow(file: string, checkout?: string): Promise<CheckedFlow> {
  const source = decodeText(await readUserFile(file, MAX_YAML_BYTES));
  const folder = await realpath(dirname(file));
  const within = checkout !== undefined && isInside(checkout, folder) ? relative(checkout, folder) : '';
  return parseFlow(source, file, join(within, parse(file).name));
}

/** Throws the first diagnostic. */
export async function loadFlow(file: string, checkout: string): Promise<Flow> {
  const checked = await readFlow(file, checkout);
  if ('flow' in checked) return checked.flow;
  const [{ code, message, hint }, ...more] = checked.diagnostics;
  const others = more.length > 0 ? ` (\`ratchet flow check\` lists ${more.length} more)` : '';
  throw new RatchetError(code, message, hint + others);
}

export function parseFlow(source: string, file: string, usualName = parse(file).name): CheckedFlow {
  let parsed: YamlFile<FlowFile>;
  try {
    parsed = parseYaml(source, file, flowSchema);
  } catch (error) {
    if (!(error instanceof RatchetError)) throw error;
    const { code, message, hint } = error;
    const line = Number(/^:(\d+)/.exec(message.slice(file.length))?.[1] ?? 1);
    return { diagnostics: [{ code, file, line, message, hint }] };
  }
  const [first, ...more] = findFaults(parsed.value)
    .map(({ code, path, problem, hint }) => {
      const line = parsed.lineOf(path);
      return { code, file, line, message: `${file}:${line} ${problem}`, hint };
    })
    .toSorted((a, b) => a.line - b.line);
  return first ? { diagnostics: [first, ...more] } : { flow: defineFlow(parsed.value, file, usualName) };
}

function defineFlow(
  { name, lease_s, shared = false, sources = {}, steps }: FlowFile,
  file: string,
  usualName: string,
): Flow {
  return {
    name: name ?? usualName,
    file,
    leaseMs: lease_s && lease_s * 1000,
    shared,
    sources: new Map(Object.entries(sources)),
    steps: steps.map(defineStep),
  };
}

function defineStep(entry: StepEntry): FlowStep {
  const { id, needs = [], done_when, source, loop, timeout_s = DEFAULT_TIMEOUT_S } = entry;
  const action = actionOf(entry);
  return {
    id,
    needs,
    action,
    doneWhen: done_when,
    source,
    loop: loop && defineLoop(loop),
    timeoutMs: timeout_s * 1000,
  };
}

function actionOf({ run, observe, task, human = '' }: StepEntry): Action {
  if (run !== undefined) return { kind: 'command', run, observe };
  return task === undefined ? { kind: 'human', question: human } : { kind: 'agent', task };
}

function defineLoop({ until, max, fuel = Infinity, pause_s = 0 }: NonNullable<StepEntry['loop']>): Loop {
  return { until, maxRounds: typeof max === 'number' ? max : Infinity, fuelMs: fuel, pauseMs: pause_s * 1000 };
}
