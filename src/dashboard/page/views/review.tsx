import type { VNode } from 'preact';
import { useMemo, useRef } from 'preact/hooks';
import type { ReviewView } from '../../review.ts';
import type { RunView } from '../../runs.ts';
import { useResource } from '../data.ts';
import { count, shortCommit } from '../format.ts';
import { useKeys } from '../keys.ts';
import { Capped, Empty, Panel } from '../parts/basics.tsx';
import { Loaded, Notice } from '../parts/messages.tsx';
import { Changes, Diff, goToReason } from '../parts/diff.tsx';
import { Evidence } from '../parts/evidence.tsx';
import { Grounds } from '../parts/grounds.tsx';
import { RunHead } from '../parts/run-head.tsx';
import { AgentWords, ReasonCard, placeOf, reasonsOf } from '../parts/verdict.tsx';
import { linkTo } from '../route.ts';

const REASONS_AT_ONCE = 10;

interface ReviewProps {
  readonly path: string;
  readonly revision: string;
  readonly title: string;
  /** Draws the page's head, for what is on the screen. */
  readonly children: (shown: ReviewView | undefined) => VNode;
}

/** Without a node, what the run parked at the gate. */
export function RunReview({ run, node }: { readonly run: RunView; readonly node: number | undefined }): VNode {
  const place = ['runs', run.run, ...(node === undefined ? [] : [node])];
  const revision = run.nodes.find(({ number }) => number === node)?.status ?? run.updatedAt;
  useKeys({ v: () => location.assign(linkTo(...place)) });
  return (
    <Review
      path={place.join('/')}
      revision={revision}
      title={node === undefined ? 'Changes' : `Attempt ${node}, against the base`}
    >
      {(shown) => <RunHead run={run} tab={node === undefined ? 'review' : 'node'} shown={shown} />}
    </Review>
  );
}

export function Review({ path, revision, title, children }: ReviewProps): VNode {
  const review = useResource<ReviewView>(`${path}/review`, { revision });
  const shown = review.problem ? undefined : review.data;
  const firstSeen = useRef<string>(undefined);
  firstSeen.current ??= shown?.commit;
  const body = useMemo(() => <Loaded from={review}>{(data) => <Body view={data} title={title} />}</Loaded>, [review]);
  return (
    <div class="stack">
      {children(shown)}
      {shown && shown.commit !== firstSeen.current && (
        <Notice tone="amber" title="The commit has changed since you opened this">
          The diff below is now that of <code>{shortCommit(shown.commit)}</code>. Read it again.
        </Notice>
      )}
      {shown?.chain?.fault && (
        <Notice tone="red" title="The receipts do not hold, so nothing lands from this run">
          <code>ratchet audit</code> finds that {shown.chain.fault.message}.
        </Notice>
      )}
      {body}
    </div>
  );
}

function Body({ view, title }: Pick<ReviewProps, 'title'> & { readonly view: ReviewView }): VNode {
  const { commit, files, verdict, review, summary, evidence } = view;
  const reasons = reasonsOf(verdict?.findings, review);
  const paths = new Set<string | null>(files.map(({ path }) => path));
  return (
    <div class="split">
      <div class="stack">
        {reasons.length > 0 && (
          <Panel title={verdict?.outcome === 'review' ? 'For you to judge' : 'Findings'} count={reasons.length}>
            <Capped items={reasons} step={REASONS_AT_ONCE}>
              {(reason) =>
                paths.has(reason.file) ? (
                  <ReasonCard
                    reason={{ ...reason, detail: '' }}
                    place={<button onClick={() => goToReason(reason)}>{placeOf(reason)}</button>}
                  />
                ) : (
                  <ReasonCard reason={reason} place={placeOf(reason)} />
                )
              }
            </Capped>
          </Panel>
        )}
        {evidence && <Evidence {...evidence} />}
        <Panel
          title={title}
          aside={
            <>
              <span class="mono" title={commit}>
                {shortCommit(commit)}
              </span>
              <span class="wide-only">{count(files.length, 'file')}</span>
              <Changes files={files} />
            </>
          }
        >
          {summary && <AgentWords title="Summary" text={summary} />}
          <Diff key={commit} files={files} reasons={reasons} />
          {files.length === 0 && <Empty icon="dash" title="It changes nothing" />}
        </Panel>
      </div>
      <Grounds view={view} />
    </div>
  );
}
