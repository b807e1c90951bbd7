import type { VNode } from 'preact';
import type { PlacedNode } from '../../../search/tree.ts';
import { toneOf, wordForNode } from '../tones.ts';
import { Dots, Plot, type Scales } from './plot.tsx';
import { bestLine } from './tree.tsx';

interface ScoresProps {
  readonly nodes: readonly PlacedNode[];
  readonly onSelect: (number: number) => void;
}

/** The whole tree at a glance: each attempt at the height of its score, joined to its parent. */
export function Scores({ nodes, onSelect }: ScoresProps): VNode {
  const line = bestLine(nodes);
  const points = nodes
    .flatMap((node) => (node.score === null ? [] : [{ node, x: node.number, y: node.score }]))
    .map((point) => ({
      ...point,
      label: `Attempt ${point.x} · ${wordForNode(point.node)} · ${point.y.toFixed(2)}`,
      tone: toneOf(wordForNode(point.node)),
      open: () => onSelect(point.x),
    }))
    .toSorted((a, b) => a.x - b.x);
  const byNumber = new Map<number | null, (typeof points)[number]>(points.map((point) => [point.x, point]));
  const edges = ({ x, y }: Scales, isBest: boolean): string =>
    points
      .flatMap((to) => {
        const from = byNumber.get(to.node.parent);
        if (!from || line.has(to.x) !== isBest) return [];
        const middle = (x.at(from.x) + x.at(to.x)) / 2;
        return `M${x.at(from.x)} ${y.at(from.y)}C${middle} ${y.at(from.y)} ${middle} ${y.at(to.y)} ${x.at(to.x)} ${y.at(to.y)}`;
      })
      .join('');
  return (
    <Plot
      title="Score by attempt"
      points={points}
      heightPx={150}
      x={{ kind: 'count', holds: [0, 1] }}
      y={{ kind: 'amount', holds: [0, 1] }}
    >
      {(scales) => (
        <>
          <path class={`edge ${points.length > 200 ? 'crowded' : ''}`} d={edges(scales, false)} />
          <path class="edge best" d={edges(scales, true)} />
          <Dots points={points} scales={scales} />
        </>
      )}
    </Plot>
  );
}
