import * as z from 'zod';
import { amount, flag, inRepository, listOf, mapping, namesOf, oneOf, orShort, pathsOf, text } from '../yaml.ts';

export type Gate = 'before-merge' | 'after-deploy';

export type StepName = 'static' | 'unit' | 'integration' | 'local_run' | 'health' | 'smoke' | 'end_to_end' | 'visual';

/** What a confined command may use beyond its tree. */
export interface Access {
  readonly network?: boolean | readonly string[] | undefined;
  /** The names of variables to pass in. */
  readonly env?: readonly string[] | undefined;
  readonly timeout_s?: number | undefined;
}

export interface StepSetting extends Access {
  readonly run?: string | undefined;
  /** Pages to photograph once `run` has passed: addresses, or paths below the deployment's. */
  readonly screenshots?: readonly string[] | undefined;
  /** A change to one of these forces the step. */
  readonly paths?: readonly string[] | undefined;
}

export interface DeploySetting extends Access {
  readonly url?: string | undefined;
  /** Without it, something else deploys, and Ratchet waits. */
  readonly run?: string | undefined;
  /** Either tells whether a commit is deployed: a command that prints `present` or `absent`, or a commit status. */
  readonly observe?: string | undefined;
  readonly status?: string | undefined;
  readonly mounts?: readonly string[] | undefined;
  /** How long the app may take to pass `health`. */
  readonly ready_s?: number | undefined;
  /** Statuses that a merge needs, beside those that the host requires. */
  readonly required_checks?: readonly string[] | undefined;
  /** A change to one of these waits for a person. */
  readonly high_risk_paths?: readonly string[] | undefined;
}

export interface DeploySettings {
  readonly gate?: Gate | undefined;
  readonly steps?: { readonly [Name in StepName]?: StepSetting | undefined } | undefined;
  readonly deploy?: DeploySetting | undefined;
}

const isAddress = (value: string): boolean => /^https?:\/\/[^@\s]+$/i.test(value) && URL.canParse(value);
const address = text.refine(isAddress, 'expected an address such as https://example.com, with no password in it');
const page = text.refine((value) => /^\/(?![/\\])/.test(value) || isAddress(value), 'expected /PATH or an address');

const reach = { network: z.union([flag, namesOf(text)]).optional(), timeout_s: amount('any').optional() };
const env = namesOf(text).optional();
const paths = pathsOf(inRepository).optional();

function step(more: z.ZodRawShape): z.ZodOptional<z.ZodType<StepSetting>> {
  const keys: z.ZodType<StepSetting> = mapping({ run: text.optional(), ...reach, ...more });
  const hasWork = ({ run, screenshots = [] }: StepSetting): boolean => run !== undefined || screenshots.length > 0;
  return orShort('run', keys.refine(hasWork, 'expected run: COMMAND, or screenshots')).optional();
}

// Code that nobody has merged gets no credentials, so only the later steps take `env`.
const deployed = { env, screenshots: listOf(page).optional() };
const steps = {
  static: step({}),
  unit: step({}),
  integration: step({ paths }),
  local_run: step({ paths, screenshots: listOf(address).optional() }),
  health: step(deployed),
  smoke: step(deployed),
  end_to_end: step({ ...deployed, paths }),
  visual: step({ ...deployed, paths }),
};

const deploy = mapping({
  url: address.optional(),
  run: text.optional(),
  observe: text.optional(),
  status: text.optional(),
  ...reach,
  env,
  mounts: pathsOf(text).optional(),
  ready_s: amount('any').optional(),
  required_checks: listOf(text).optional(),
  high_risk_paths: paths,
})
  .refine(
    ({ run, observe, status }) => run ?? observe ?? status,
    'expected run to deploy, or observe or status to wait',
  )
  .refine(({ observe, status }) => !observe || !status, 'expected observe or status, not both');

/** @internal Its type names zod, which the package does not ship. */
export const deployKeys = {
  gate: oneOf(['before-merge', 'after-deploy']).optional(),
  steps: mapping(steps).optional(),
  deploy: orShort('run', deploy).optional(),
};
