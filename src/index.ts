export { RatchetError } from './base/errors.ts';
