import { errorsOf } from '../base/errors.ts';

export const ORACLE_ERRORS = {
  'unknown-package':
    'The package is not among the dependencies that the base is graded with, and scrapers.yaml has no source for it.',
} as const;

export const oracleError = errorsOf(ORACLE_ERRORS);
