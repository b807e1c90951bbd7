import type { VNode } from 'preact';
import type { Metrics } from '../../../delivery/metrics.ts';
import type { QueueView } from '../../queue.ts';
import type { Trends } from '../../trends.ts';
import { useResource } from '../data.ts';
import { count, duration, money, percent } from '../format.ts';
import { Empty, PageHead, Panel, Stat } from '../parts/basics.tsx';
import { Loaded } from '../parts/messages.tsx';
import { AsymptoteChart } from '../parts/asymptote.tsx';
import { CostChart, CycleChart, MetricChart } from '../parts/charts.tsx';

interface TrendsProps {
  readonly revision: string;
  readonly queue: QueueView | undefined;
}

export function TrendsPage({ revision, queue }: TrendsProps): VNode {
  const trends = useResource<Trends>('trends', { revision });
  return (
    <div class="stack">
      <PageHead title="Trends" />
      {queue?.metrics && queue.metrics.worked > 0 && <QueueStats metrics={queue.metrics} />}
      <Loaded from={trends}>
        {({ metrics, curves, cycles, costs }) => (
          <div class="charts">
            <AsymptoteChart curves={curves} />
            <CycleChart cycles={[...cycles, ...(queue?.cycles ?? [])]} />
            <CostChart costs={costs} />
            {metrics.map((metric) => (
              <MetricChart key={metric.name} metric={metric} />
            ))}
            {metrics.length === 0 && (
              <Panel title="Metrics">
                <Empty icon="chart" title="No metric is recorded">
                  Name one under <code>metrics</code> in <code>ratchet.yaml</code>, and each run measures it.
                </Empty>
              </Panel>
            )}
          </div>
        )}
      </Loaded>
    </div>
  );
}

function QueueStats({
  metrics: { merged, cycleTime, firstTryGreen, rework, cost },
}: {
  readonly metrics: Metrics;
}): VNode {
  return (
    <dl class="stats" aria-label="The queue">
      <Stat title="Median cycle time" value={cycleTime.medianMs === null ? '–' : duration(cycleTime.medianMs)}>
        over {count(merged, 'merged item')}
      </Stat>
      <Stat title="Green at the first try" value={percent(firstTryGreen.rate)}>
        {firstTryGreen.count} of {firstTryGreen.of}
      </Stat>
      <Stat title="Reworked" value={percent(rework.rate)}>
        {rework.count} of {rework.of}
      </Stat>
      <Stat title="Cost per merge" value={money(cost.usdPerMerge)}>
        {cost.usd === null ? 'not reported' : `${money(cost.usd)} in all`}
      </Stat>
    </dl>
  );
}
