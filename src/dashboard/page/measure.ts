import type { RefObject } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';

const SPARE_ROWS = 6;

interface Measured<Box> {
  readonly ref: RefObject<Box | null>;
  readonly width: number;
  readonly height: number;
}

export function useSize<Box extends Element>(): Measured<Box> {
  const ref = useRef<Box>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box) return undefined;
    const measure = (): void => setSize({ width: box.clientWidth, height: box.clientHeight });
    const observer = new ResizeObserver(measure);
    observer.observe(box);
    measure();
    return () => observer.disconnect();
  }, []);
  return { ref, ...size };
}

interface RowsInView {
  readonly ref: RefObject<HTMLDivElement | null>;
  readonly onScroll: () => void;
  readonly first: number;
  /** One past the last. */
  readonly end: number;
}

/** Which rows of a scrolling list need to exist. The list scrolls to `wanted` whenever that changes. */
export function useRowsInView(rows: number, rowPx: number, wanted = -1): RowsInView {
  const { ref, height } = useSize<HTMLDivElement>();
  const [topRow, setTopRow] = useState(0);
  const onScroll = (): void => setTopRow(Math.floor((ref.current?.scrollTop ?? 0) / rowPx));
  useLayoutEffect(() => {
    const box = ref.current;
    if (!box || wanted < 0) return;
    const [least, most] = [(wanted + 2) * rowPx - box.clientHeight, (wanted - 1) * rowPx];
    box.scrollTop = Math.min(Math.max(box.scrollTop, least), most);
    onScroll();
  }, [wanted]);
  const end = Math.min(rows, topRow + Math.ceil(height / rowPx) + SPARE_ROWS);
  return { ref, onScroll, first: Math.max(0, Math.min(topRow, end) - SPARE_ROWS), end };
}
