import type { VNode } from 'preact';
import type { ItemStatus } from '../../../delivery/status.ts';
import type { QueueView } from '../../queue.ts';
import { useKeys } from '../keys.ts';
import { Badge } from '../parts/basics.tsx';
import { Notice } from '../parts/messages.tsx';
import { Decision } from '../parts/decision.tsx';
import { linkTo, webLink } from '../route.ts';
import { Review } from './review.tsx';

/** The head of an item's pull request. On a hosted forge the decision is made there. */
export function ItemReview({ queue, item }: { readonly queue: QueueView; readonly item: ItemStatus }): VNode {
  const { id, slug, title, state, reason, pull, run } = item;
  const path = `items/${id}`;
  const isOpen = state !== 'done' && state !== 'in-progress';
  const hosted = webLink(pull?.url);
  useKeys({ v: () => location.assign(linkTo('queue', slug)) });
  return (
    <Review path={path} revision={`${pull?.commit} ${state} ${reason}`} title="Changes">
      {(shown) => (
        <>
          <header class="page-head run-head">
            <div>
              <h1>{title}</h1>
              <p class="meta">
                <Badge word={state} />
                <a href={linkTo('queue', slug)}>Item #{id}</a>
                {run && shown?.chain && <a href={linkTo('runs', run)}>Its run</a>}
                <span>
                  onto <span class="mono">{queue.branch}</span>
                </span>
              </p>
            </div>
            <div class="actions">
              {queue.decidesHere && isOpen && shown && !shown.isClosed && (
                <Decision of="item" path={path} branch={queue.branch} view={shown} />
              )}
              {!queue.decidesHere && hosted && (
                <a class="button primary" href={hosted} target="_blank" rel="noreferrer">
                  Open pull request #{pull?.id}
                </a>
              )}
            </div>
          </header>
          {shown && !shown.verdict && (
            <Notice tone="grey" title="This clone has no verdict on this commit">
              Another machine made it, or a person has pushed since.{' '}
              {queue.decidesHere && 'Approving grades it here first.'}
            </Notice>
          )}
        </>
      )}
    </Review>
  );
}
