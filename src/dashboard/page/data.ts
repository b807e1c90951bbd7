import { useEffect, useRef, useState } from 'preact/hooks';
import type { Problem } from '../answers.ts';
import { storedToken } from './token.ts';

/** Often enough to keep the count in a background tab's title true. */
const HIDDEN_POLL_MS = 30_000;
const REFRESH = 'ratchet-refresh';

const OFFLINE: Problem = {
  code: 'offline',
  message: 'The dashboard does not answer',
  hint: 'start it again with `ratchet dashboard`, and open the URL that it prints',
};

/** After a failure, the last good answer stays beside the problem. */
export interface Resource<Data> {
  readonly data?: Data | undefined;
  readonly problem?: Problem | undefined;
  readonly tag?: string | undefined;
}

interface Refetch<Data> {
  /** It is asked for again whenever this changes. */
  readonly revision?: string | undefined;
  readonly pollMs?: (data: Data | undefined) => number;
}

function credentials(): Record<string, string> {
  return { authorization: `Bearer ${storedToken()}` };
}

async function ask<Data>(path: string, known: Resource<Data>, init: RequestInit = {}): Promise<Resource<Data>> {
  try {
    const headers = { ...credentials(), ...(known.tag && { 'if-none-match': known.tag }) };
    const response = await fetch(`api/${path}`, { ...init, headers });
    if (response.status === 304) return known.problem ? { data: known.data, tag: known.tag } : known;
    const body: unknown = await response.json();
    if (response.ok) return { data: body as Data, tag: response.headers.get('etag') ?? undefined };
    return { ...known, problem: (body as { error: Problem }).error };
  } catch {
    // A browser does not say why a request failed.
    return { ...known, problem: OFFLINE };
  }
}

/** An address for a file that needs the token, under a type of the caller's choosing. Null where it cannot be had. */
export async function fetchFile(path: string, type: string): Promise<string | null> {
  const response = await fetch(`api/${path}`, { headers: credentials() }).catch(() => undefined);
  return response?.ok ? URL.createObjectURL(new Blob([await response.blob()], { type })) : null;
}

/** Has everything on the screen asked for again. */
export function refresh(): void {
  dispatchEvent(new Event(REFRESH));
}

/** Sends a decision, and returns what stood in its way. */
export async function decide(path: string, body: object): Promise<Problem | undefined> {
  const { problem } = await ask(path, {}, { method: 'POST', body: JSON.stringify(body) });
  refresh();
  return problem;
}

/** One request is under way at a time, so a slow answer is never overtaken or starved by quick changes. */
export function useResource<Data>(path: string, { revision, pollMs }: Refetch<Data> = {}): Resource<Data> {
  const [shown, show] = useState<{ readonly path: string; readonly resource: Resource<Data> }>();
  const reload = useRef<() => void>(undefined);
  useEffect(() => reload.current?.(), [revision]);
  useEffect(() => {
    const left = new AbortController();
    const { signal } = left;
    let [known, wanted, timer]: [Resource<Data>, number, number] = [{}, 0, 0];
    const load = async (): Promise<void> => {
      if (wanted++ > 0) return;
      clearTimeout(timer);
      for (; wanted > 0; wanted = Math.min(wanted - 1, 1)) {
        const resource = await ask(path, known, { signal });
        if (signal.aborted) return;
        if (resource !== known) show({ path, resource: (known = resource) });
      }
      if (pollMs) timer = window.setTimeout(again, document.hidden ? HIDDEN_POLL_MS : pollMs(known.data));
    };
    const again = (): void => void load();
    reload.current = again;
    for (const event of [REFRESH, 'storage', 'visibilitychange']) addEventListener(event, again, { signal });
    again();
    return () => {
      left.abort();
      clearTimeout(timer);
    };
  }, [path]);
  return shown?.path === path ? shown.resource : {};
}
