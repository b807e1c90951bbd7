import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { PlacedNode } from '../../../search/tree.ts';
import { sentence } from '../format.ts';
import { useKeys } from '../keys.ts';
import { useRowsInView } from '../measure.ts';
import { toneOf, wordForNode } from '../tones.ts';
import { Badge, Meter } from './basics.tsx';
import { Prose } from './messages.tsx';

const ROW_PX = 36;
const LANE_PX = 20;
const MARGIN_PX = 22;

interface TreeProps {
  readonly nodes: readonly PlacedNode[];
  readonly selected: number;
  readonly onSelect: (number: number) => void;
}

/** The numbers of the nodes from the best one back to the root. */
export function bestLine(nodes: readonly PlacedNode[]): Set<number> {
  const line = new Set<number>();
  let wanted = nodes.find(({ best }) => best)?.number ?? null;
  for (const { number, parent } of nodes.toReversed()) {
    if (number !== wanted) continue;
    line.add(number);
    wanted = parent;
  }
  return line;
}

const xOf = (lane: number): number => MARGIN_PX + lane * LANE_PX;
const yOf = (row: number): number => (row + 0.5) * ROW_PX;

/** Each node's way down from its parent. */
function edgesOf(nodes: readonly PlacedNode[]): { from: number; to: number; isBest: boolean; path: string }[] {
  const rows = new Map(nodes.map(({ number }, row) => [number, row]));
  const line = bestLine(nodes);
  return nodes.slice(1).map(({ number, parent, lane, branches }, index) => {
    const [from, to] = [rows.get(parent ?? 0) ?? 0, index + 1];
    const turn = `V${yOf(to) - LANE_PX}q0 ${LANE_PX} ${LANE_PX} ${LANE_PX}`;
    const path = `M${xOf(lane - Number(branches))} ${yOf(from)}${branches ? turn : `V${yOf(to)}`}`;
    return { from, to, isBest: line.has(number), path };
  });
}

/** Only the rows in view are drawn, so its cost does not grow with the run. */
export function Tree({ nodes, selected, onSelect }: TreeProps): VNode {
  const at = nodes.findIndex(({ number }) => number === selected);
  const { ref, onScroll, first, end } = useRowsInView(nodes.length, ROW_PX, at);
  const edges = useMemo(() => edgesOf(nodes), [nodes]);
  const width = xOf(nodes.reduce((most, { lane }) => Math.max(most, lane), 0)) + LANE_PX;
  const moveTo = (row: number) => (): void => onSelect(nodes[row]?.number ?? selected);
  const [down, up] = [moveTo(at + 1), moveTo(at - 1)];
  useKeys({ j: down, k: up, ArrowDown: down, ArrowUp: up, Home: moveTo(0), End: moveTo(nodes.length - 1) });
  const inView = nodes.slice(first, end);
  const crossing = edges.filter(({ from, to }) => from < end && to >= first);
  const pathOf = (best: boolean): string =>
    crossing.flatMap(({ isBest, path }) => (isBest === best ? path : [])).join('');
  return (
    <div
      class="tree"
      ref={ref}
      onScroll={onScroll}
      role="tree"
      aria-label="Attempts"
      tabIndex={0}
      aria-activedescendant={`node-${selected}`}
    >
      <div style={{ height: `${nodes.length * ROW_PX}px`, paddingTop: `${first * ROW_PX}px`, '--graph': `${width}px` }}>
        {inView.map((node) => (
          <NodeRow key={node.number} node={node} isSelected={node.number === selected} onSelect={onSelect} />
        ))}
        <svg width={width} height={nodes.length * ROW_PX} aria-hidden="true">
          <path class="edge" d={pathOf(false)} />
          <path class="edge best" d={pathOf(true)} />
          {inView.map((node, index) => (
            <Mark key={node.number} node={node} x={xOf(node.lane)} y={yOf(first + index)} />
          ))}
        </svg>
      </div>
    </div>
  );
}

function NodeRow({
  node,
  isSelected,
  onSelect,
}: Pick<TreeProps, 'onSelect'> & { readonly node: PlacedNode; readonly isSelected: boolean }): VNode {
  const { number, lane, score, reason, best, pruned } = node;
  const word = wordForNode(node);
  return (
    <div
      id={`node-${number}`}
      role="treeitem"
      aria-level={lane + 1}
      aria-selected={isSelected}
      onClick={() => onSelect(number)}
    >
      <span class="number">{number}</span>
      <span class="outcome">
        <Badge word={word} />
      </span>
      <span class={`reason ${pruned ? 'muted' : ''}`}>
        <Prose text={sentence(reason)} />
      </span>
      {(best || pruned) && <span class={`tag ${best ? '' : 'wide-only'}`}>{best ? 'best' : 'pruned'}</span>}
      <span class="score">
        {score !== null && <Meter share={score} tone={toneOf(word)} />}
        {score?.toFixed(2)}
      </span>
    </div>
  );
}

function Mark({ node, x, y }: { readonly node: PlacedNode; readonly x: number; readonly y: number }): VNode {
  return (
    <g class={`mark ${toneOf(wordForNode(node))}`} transform={`translate(${x} ${y})`}>
      {node.best && <circle class="halo" r={9} />}
      <circle class={node.pruned || node.status !== 'graded' ? 'hollow' : ''} r={node.pruned ? 6 : 4.5} />
      {node.pruned && <path d="M-2-2l4 4M2-2l-4 4" />}
    </g>
  );
}
