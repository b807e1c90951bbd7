import { constants } from 'node:fs';
import { link, open, readFile, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { randomId } from '../base/digest.ts';
import { hasErrorCode } from '../base/errors.ts';
import { ifPresent, listFolder, writeAtomically } from '../base/files.ts';

/** The files that journals live in. A write that has returned survives a power cut. */
export interface Disk {
  read(file: string): Promise<string | undefined>;
  /** Makes the file appear whole. Where it exists already, nothing changes and the answer is false. */
  create(file: string, text: string): Promise<boolean>;
  append(file: string, text: string): Promise<void>;
  list(folder: string): Promise<string[]>;
  remove(file: string): Promise<void>;
}

export const systemDisk: Disk = {
  read: (file) => ifPresent(readFile(file, 'utf8')),
  async create(file, text) {
    const draft = `${file}.${randomId()}.draft`;
    await writeAtomically(draft, text);
    try {
      await link(draft, file);
    } catch (error) {
      if (hasErrorCode(error, 'EEXIST')) return false;
      throw error;
    } finally {
      await rm(draft);
    }
    await syncFolder(dirname(file));
    await syncFolder(dirname(dirname(file)));
    return true;
  },
  async append(file, text) {
    const handle = await open(file, constants.O_WRONLY | constants.O_APPEND);
    try {
      // One call, so that no other writer's line can land inside this one.
      const { bytesWritten } = await handle.write(text);
      if (bytesWritten < Buffer.byteLength(text)) throw new Error(`no space is left for ${file}`);
      await handle.datasync();
    } finally {
      await handle.close();
    }
  },
  list: listFolder,
  remove: (file) => rm(file, { force: true }),
};

async function syncFolder(folder: string): Promise<void> {
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}
