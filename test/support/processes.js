import { readFileSync, readdirSync } from 'node:fs';

/** The ids of the live processes whose command line holds `marker`. */
export function processesWith(marker) {
  const commandLine = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && commandLine(pid).includes(marker));
}

/** A number of seconds to sleep that no other process names. */
export function uniqueSleep() {
  return `600.${Math.floor(Math.random() * 1e9)}`;
}
