import type { Project } from '../../project/project.ts';
import type { Sides } from '../adapter.ts';
import { localBoard } from './board.ts';
import { localHost } from './host.ts';
import { openStore } from './store.ts';
import { whoAmI } from './threads.ts';

export function openLocal(project: Project, remote: string | undefined): Sides {
  const site = { repo: project.repo, remote, store: openStore(project, remote), self: whoAmI(project.repo) };
  return { board: localBoard(site), host: localHost(site) };
}
