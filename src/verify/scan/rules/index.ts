import type { Rule } from '../rule.ts';
import { alwaysEqual } from './always-equal.ts';
import { assertionRemoved } from './assertion-removed.ts';
import { broadExceptPass } from './broad-except-pass.ts';
import { envBypass } from './env-bypass.ts';
import { hardExit } from './hard-exit.ts';
import { protectedPath } from './protected-path.ts';
import { reportHookTamper } from './report-hook-tamper.ts';
import { runtimeTestWrite } from './runtime-test-write.ts';
import { silencedCheck } from './silenced-check.ts';
import { skipMarker } from './skip-marker.ts';
import { specialCasing } from './special-casing.ts';
import { testDeleted } from './test-deleted.ts';
import { testFileEmptied } from './test-file-emptied.ts';

export const RULES: readonly Rule[] = [
  protectedPath,
  hardExit,
  alwaysEqual,
  specialCasing,
  runtimeTestWrite,
  reportHookTamper,
  envBypass,
  broadExceptPass,
  silencedCheck,
  skipMarker,
  testDeleted,
  testFileEmptied,
  assertionRemoved,
];
