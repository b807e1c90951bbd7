import { RULES } from './rules/index.ts';

export const RULE_EXPLANATIONS: Record<string, string> = Object.fromEntries(
  RULES.map(({ name, explanation }) => [name, explanation]),
);
