import type { ComponentChildren, VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Problem } from '../../answers.ts';
import type { ReviewView } from '../../review.ts';
import { decide } from '../data.ts';
import { shortCommit } from '../format.ts';
import { useKeys } from '../keys.ts';
import { ProblemNotice } from './messages.tsx';
import { Dialog } from './controls.tsx';

const MAX_REASON_LENGTH = 4000;

interface DecisionProps {
  readonly of: 'run' | 'item';
  readonly path: string;
  readonly branch: string | null;
  /** The diff on the screen. Without one there is nothing to approve. */
  readonly view: ReviewView | undefined;
}

export function Decision({ of, path, branch, view }: DecisionProps): VNode {
  const commit = view?.chain?.intact === false ? undefined : view?.commit;
  // The dialog keeps the commit that it opened with, whatever the gate comes to hold.
  const [asking, setAsking] = useState<{ readonly commit?: string }>();
  const [approve, reject] = [commit === undefined ? undefined : () => setAsking({ commit }), () => setAsking({})];
  const onClose = (): void => setAsking(undefined);
  useKeys({ a: approve, r: reject });
  return (
    <>
      <button class="button" onClick={reject}>
        Reject
      </button>
      {commit && (
        <button class="button primary" onClick={approve}>
          Approve <code>{commit.slice(0, 7)}</code>
        </button>
      )}
      {asking?.commit && (
        <Confirm
          title="Land this commit?"
          verb="Approve and land"
          send={() => decide(`${path}/approve`, asking)}
          onClose={onClose}
        >
          <p>
            <code title={asking.commit}>{shortCommit(asking.commit)}</code> lands on{' '}
            <code>{branch ?? 'the current branch'}</code>. If the branch has moved, the merged result is verified first.
          </p>
          {view?.verdict?.outcome === 'review' && (
            <p>The verifier left its reasons for you to judge. Approving accepts them.</p>
          )}
        </Confirm>
      )}
      {asking && !asking.commit && (
        <Confirm
          title={of === 'run' ? 'Reject this run?' : 'Ask for changes?'}
          verb={of === 'run' ? 'Reject run' : 'Send back'}
          send={(form) => decide(`${path}/reject`, { reason: form.get('reason') })}
          onClose={onClose}
        >
          <label>
            Reason <span class="muted">· the next run’s agent is told</span>
            <textarea name="reason" rows={4} maxLength={MAX_REASON_LENGTH} required />
          </label>
        </Confirm>
      )}
    </>
  );
}

interface ConfirmProps {
  readonly title: string;
  readonly verb: string;
  readonly send: (form: FormData) => Promise<Problem | undefined>;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

function Confirm({ title, verb, send, onClose, children }: ConfirmProps): VNode {
  const [{ isBusy, problem }, setState] = useState<{ isBusy?: boolean; problem?: Problem }>({});
  const submit = async (form: HTMLFormElement): Promise<void> => {
    setState({ isBusy: true });
    const refusal = await send(new FormData(form));
    if (refusal) setState({ problem: refusal });
    else onClose();
  };
  return (
    <Dialog title={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!isBusy) void submit(event.currentTarget);
        }}
      >
        {children}
        {problem && <ProblemNotice problem={problem} />}
        <footer>
          <button class="button primary" aria-disabled={isBusy}>
            {isBusy ? 'Working…' : verb}
          </button>
          <button class="button" type="button" disabled={isBusy} onClick={onClose}>
            Cancel
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
