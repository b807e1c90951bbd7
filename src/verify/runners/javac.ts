import { MAX_MESSAGE_LENGTH, WHOLE_FILE, type Row } from './protocol.ts';

/** As Maven prints it, and as javac and Gradle do. */
const ERROR = /^(?:\[ERROR\] (\/.+\.java):\[(\d+),\d+\]|(\/.+\.java):(\d+): error:) (.*)$/gm;

/** A fault for each Java file that did not compile, since no JUnit report speaks of those. */
export function compileFaults(output: string): Row[] {
  const faults = [...output.matchAll(ERROR)].map(([, maven, mavenLine, file = maven, line = mavenLine, text]): Row => {
    const message = text?.slice(0, MAX_MESSAGE_LENGTH);
    return { file, name: WHOLE_FILE, status: 'failed', isFault: true, line: Number(line), message };
  });
  return [...new Map(faults.toReversed().map((fault) => [fault.file, fault])).values()];
}
