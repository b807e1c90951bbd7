// A step that fails would keep the later ones from running, and a regression in them from showing. So a check's
// command, and each package script below it, writes its failures down and exits 0. Whatever started it then goes on.
import { shellWord } from '../../base/text.ts';
import { runsScripts } from '../../project/stacks/package-json.ts';

/** Set only for a step that runs package scripts, and whose exit status steers nothing but the chain. */
export const STEPS_VARIABLE = 'RATCHET_STEPS';
/** For each failed step, these fields, each ended by a NUL: status, output file, folder, package, encoded command. */
export const FAILED_FILE = 'failed';
/** Made where a failure ended a script because no runner had begun. */
export const HELD_FILE = 'held';

export interface Ledger {
  readonly folder: string;
  /** Tests go without, since a server that they leave behind would hold the pipe open. */
  readonly keepsOutput: boolean;
  /** Until a runner has begun a report here, a failure ends the script: that step may build what the tests load. */
  readonly reports?: string | undefined;
}

const QUOTED = /\\[^]|'[^']*'|"(?:\\[^]|[^"\\])*"/g;
const NOT_A_CHAIN = /['"`;()\n]|\|\||\[\[|(^|\s)#|(?<![<>&])&(?!&)/;
/** What follows these would be wrong without them. */
const PREPARES =
  /^((cd|pushd|popd|export|declare|readonly|read|unset|set|shopt|source|[.:[]|eval|exit|trap|umask|ulimit|test)(\s|$)|(\w+=\S*\s*)+$)/;
/** Functions that a sourced file defines, and that change the shell which calls them. */
const ACTIVATES =
  /^(nvm|fnm|sdk|rvm|chruby|(py|rb|nod)env|conda|(micro)?mamba|module) (use|activate|shell|env|load)\b|^workon /;
const SIGTERM_STATUS = 143;

/** The script, as long as it was, with filler for what is in quotes. */
export function unquoted(script: string): string {
  // Quotes within a substitution would be paired wrongly.
  return script.replace(QUOTED, (text) => (/^".*\$\([^)]*$/s.test(text) ? text : '_'.repeat(text.length)));
}

function outermost(script: string): string {
  let depth = 0;
  const bare = unquoted(script).replace(/[^]/g, (letter) => {
    if (letter === '(') depth += 1;
    return depth > 0 && (letter !== ')' || depth-- > 0) && !`'"`.includes(letter) ? '_' : letter;
  });
  return depth === 0 ? bare : script;
}

/** The steps of `a && b`. Any other script is one step. */
export function stepsOf(script: string): string[] {
  const bare = outermost(script).trimEnd();
  if (NOT_A_CHAIN.test(bare.replace(/&&\s*/g, ' '))) return [script];
  const cuts = [...bare.matchAll(/&&/g)].map(({ index }) => index);
  return [-2, ...cuts].map((cut, at) => script.slice(cut + 2, cuts[at]).replace(/^(\s|\\\n)+/, ''));
}

export function prepares(step: string): boolean {
  const bare = outermost(step).trim();
  return (PREPARES.test(bare) || ACTIVATES.test(bare)) && !NOT_A_CHAIN.test(bare) && !bare.includes('&&');
}

/** Whether the package scripts that a step runs may hide their failures from it. */
export function leadsOn(step: string): boolean {
  const bare = unquoted(step).trim();
  // What is in quotes may be a script too. Output that goes elsewhere may be data, which complaints would spoil.
  const isRead = /^\s*!|\$\(|`|\|\||;/.test(step) || /\||>(?!&)/.test(bare);
  return runsScripts(step) && !NOT_A_CHAIN.test(bare) && !isRead;
}

/** A script for any POSIX shell that runs every step, and notes in the ledger those that fail. */
export function goingOn(script: string, ledger: Ledger): string {
  const folder = shellWord(ledger.folder);
  const lines = stepsOf(script).map((step, index, { length }) => {
    const isLast = index === length - 1;
    const note = `ratchet_failed $? $$-${index} ${shellWord(encodeURIComponent(step.trim()))}`;
    if (prepares(step) && !isLast) return `{ ${step}\n} || { ${note}; exit 0; }`;
    const lead = leadsOn(step) ? `export ${STEPS_VARIABLE}=${shellWord(JSON.stringify(ledger))}; ` : '';
    const run = (before: string): string => `( ${lead}${before}${step}\n)${ledger.keepsOutput ? ' 2>&1' : ''}`;
    // A shell ignores `set -e` before `||`, as it does before `&&`. In the last step it must hold.
    const noted = isLast
      ? `ratchet_flags=$-; set +e; ${run('case $ratchet_flags in *e*) set -e;; esac; ')}; ${note}`
      : `${run('')} || ${note}`;
    return ledger.keepsOutput ? `{ ${noted}; } | tee ${folder}/$$-${index}` : noted;
  });
  // Whoever stops a step, such as a server beside the tests, decides what that means.
  const unlessStopped = ledger.keepsOutput ? '' : `[ "$1" != ${SIGTERM_STATUS} ] || exit "$1"; `;
  const unlessEarly = ledger.reports
    ? `set -- "$@" ${shellWord(ledger.reports)}/*.jsonl; [ -e "$4" ] || { : >${folder}/${HELD_FILE}; exit "$1"; }; `
    : '';
  const fields = '"$1" "$2" "$PWD" "${npm_package_name-}" "$3"';
  const noting = `ratchet_failed() { [ "$1" != 0 ] || return 0; ${unlessStopped}${unlessEarly}printf '%s\\0' ${fields} >>${folder}/${FAILED_FILE}; }`;
  return [`unset ${STEPS_VARIABLE}`, noting, ...lines].join('\n');
}
