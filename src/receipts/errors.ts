import { errorsOf } from '../base/errors.ts';

export const RECEIPT_ERRORS = {
  'bad-key':
    'A key is not an Ed25519 key. A signing key is PKCS #8 PEM; a public key is PEM or the `ed25519:…` line that `ratchet audit` prints.',
  'broken-chain': 'The run’s receipts do not verify, so what was graded cannot be shown to be what would land.',
} as const;

export const receiptError = errorsOf(RECEIPT_ERRORS);
