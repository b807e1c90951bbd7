import { useLayoutEffect } from 'preact/hooks';

type Keys = Readonly<Record<string, (() => void) | undefined>>;

/** Single keys, outside fields and dialogs. A view's listen on the document, and so come before the window's. */
export function useKeys(keys: Keys, target: EventTarget = document): void {
  useLayoutEffect(() => {
    const onKey = (event: Event): void => {
      const { key, ctrlKey, metaKey, altKey, defaultPrevented } = event as KeyboardEvent;
      const isTaken = (event.target as Element).closest('input, textarea, select, dialog');
      const act = keys[key];
      if (!act || ctrlKey || metaKey || altKey || defaultPrevented || isTaken) return;
      event.preventDefault();
      act();
    };
    target.addEventListener('keydown', onKey);
    return () => target.removeEventListener('keydown', onKey);
  });
}

/** Focuses the next or the previous of the things that `j` and `k` walk through. */
export function stepFocus(step: 1 | -1): void {
  const stops = [...document.querySelectorAll<HTMLElement>('[data-stop]')];
  const at = stops.findIndex((stop) => stop.contains(document.activeElement));
  stops[at < 0 ? 0 : at + step]?.focus();
}
