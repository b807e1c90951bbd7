import { FUNCTIONS, field } from '../../syntax/nodes.ts';
import type { Code } from '../code/code.ts';
import { functionName, statementsOf } from '../code/nodes.ts';
import { sighting, type Sighting } from '../introduced.ts';

const STANDARD_MACRO = /^(assert(_eq|_ne)?|panic)$/;
const STANDARD_ASSERTION = /^(assert(Equals?|True|False|That|Raises|Throws)?|expect)$/;
const RUNNER_MODULE = /^(src\/|tests?\/)?(_?pytest|unittest|pluggy)(\.py|\/__(init|main)__\.py)$/;

/** Definitions that take the place of a runner or its assertions. */
export function shadows(code: Code): Sighting[] {
  const macros = code.all(['macro_definition']).filter((node) => STANDARD_MACRO.test(field(node, 'name')?.text ?? ''));
  const renamed = code.all(['use_as_clause']).filter((node) => STANDARD_MACRO.test(field(node, 'alias')?.text ?? ''));
  const packages = code
    .all(['package_declaration'])
    .filter(({ text }) => /\sorg\.(junit|opentest4j|assertj|hamcrest)\b/.test(text));
  const hollow = code.all(FUNCTIONS).filter((node) => {
    const body = field(node, 'body');
    return (
      body &&
      STANDARD_ASSERTION.test(functionName(node)) &&
      code.isTest(node) &&
      statementsOf(body).every(({ text }) => /^(pass|return( True| true)?;?)$/.test(text))
    );
  });
  const modules = RUNNER_MODULE.test(code.path) ? [code.root] : [];
  return [...macros, ...renamed, ...packages, ...hollow, ...modules].map((node) =>
    sighting(node, 'review', 'a definition shadows the runner or one of its assertions'),
  );
}
