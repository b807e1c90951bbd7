/** A fault that the user can act on: what happened, and what to do next. */
export class RatchetError extends Error {
  override readonly name = 'RatchetError';
  readonly code: string;
  readonly hint: string;

  constructor(code: string, message: string, hint: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.hint = hint;
  }
}

/** A room's error codes, each with the text that `ratchet explain` prints. */
export type ErrorCatalogue<Code extends string = string> = Readonly<Record<Code, string>>;

export type ErrorFactory<Code extends string> = (
  code: Code,
  message: string,
  hint: string,
  options?: ErrorOptions,
) => RatchetError;

/** Ties a room's errors to its catalogue, so that no error can lack an explanation. */
export function errorsOf<Code extends string>(_catalogue: ErrorCatalogue<Code>): ErrorFactory<Code> {
  return (code, message, hint, options) => new RatchetError(code, message, hint, options);
}

export const BASE_ERRORS = {
  'state-damaged':
    'A file that Ratchet stored in the git directory cannot be read. Ratchet never treats damage as an empty state.',
  'disk-full':
    'The disk of the git directory is full, or was about to be. Ratchet stopped before doing what it could not record, and gave no verdict. All that was recorded is kept.',
  'state-too-new': 'A stored file has a format version that this Ratchet does not know. A later release wrote it.',
  'file-unreadable': 'A file named on the command line or in the configuration is missing, is a folder or is too big.',
} as const;

export const baseError = errorsOf(BASE_ERRORS);

export function hasErrorCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
