import { describeVerdict } from '../../display/verdict.ts';
import type { VerdictData } from '../../verify/verdict.ts';
import { paint } from './style.ts';

export function renderVerdict(verdict: VerdictData): string {
  return describeVerdict(verdict, paint);
}
