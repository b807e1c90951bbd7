import { list, paragraphs, section } from '../base/markdown.ts';
import { diffTrees } from '../git/diffs.ts';
import type { Commit } from '../git/revisions.ts';
import { openTree } from '../project/tree-files.ts';
import { quoted } from '../search/prompts.ts';
import { offer, type RunResult } from '../search/run.ts';
import type { Spend } from '../search/state.ts';
import { newRunId } from '../search/store.ts';
import { describeMovement, type Movements } from '../verify/metrics/movement.ts';
import { isLogbookEntry } from '../verify/roles.ts';
import { passes, type Outcome, type VerdictData } from '../verify/verdict.ts';
import { taskIdOf } from './briefing.ts';
import { readLogbook, withEntry } from './logbook.ts';
import type { HostedBranch } from './pull-request.ts';
import type { Sitting } from './sitting.ts';
import { bankedPasses, type Campaign, type CampaignStop, type Pass } from './state.ts';
import { shortName } from './store.ts';

export interface CampaignResult {
  /** The run that holds the whole campaign at the gate. */
  readonly run: string;
  /** All that is banked and has not landed, squashed on the base. Null where there is nothing. */
  readonly commit: string | null;
  /** How many passes this campaign banked. */
  readonly banked: number;
  readonly outcome: Outcome | null;
  readonly verdict: VerdictData | null;
  readonly campaign: string;
  readonly axis: string;
  readonly branch: string;
  readonly passes: readonly Pass[];
  /** Where this campaign started, and where it ended. */
  readonly metrics: Movements;
  readonly stopped: CampaignStop['reason'];
  readonly message: string;
  readonly problem: CampaignStop['problem'] | null;
  readonly spend: Spend;
  /** Whether the commit lies on top of uncommitted work, and so cannot be approved as it is. */
  readonly onUncommitted: boolean;
  readonly pullRequest: { readonly id: number; readonly url: string } | null;
}

/** Ends a campaign: writes its logbook entry, has the whole graded against the base, and parks it at the gate. */
export async function handOff(sitting: Sitting, stop: CampaignStop, hosted?: HostedBranch): Promise<CampaignResult> {
  const { project, series } = sitting;
  const campaign = sitting.campaign();
  const banked = await sitting.tip();
  const tip = campaign.passes.length > 0 ? await withEntry(project.repo, banked, campaign, stop) : banked;
  await series.move(banked.id, tip.id);

  const { run, commit, outcome, verdict } = await offerWhole(sitting, tip);
  const { axis, onto } = campaign;
  const pull =
    commit && verdict && passes(outcome) && onto
      ? await hosted?.handOff(tip.id, { title: axis, onto, body: await describeForHost(sitting, tip, verdict) })
      : undefined;
  await series.journal.append({ type: 'ended', pullRequest: (pull ?? hosted?.pull)?.id ?? null });
  return {
    run,
    commit,
    banked: bankedPasses(campaign).length,
    outcome: commit ? outcome : null,
    verdict: commit ? verdict : null,
    campaign: campaign.id,
    axis,
    branch: shortName(series.ref),
    passes: campaign.passes,
    metrics: campaign.progress,
    stopped: stop.reason,
    message: stop.message,
    problem: stop.problem ?? null,
    spend: campaign.spend,
    onUncommitted: campaign.isSnapshot,
    pullRequest: pull ? { id: pull.id, url: pull.url } : null,
  };
}

/** Even with nothing to offer there is a run, so that the latest one is never a refused pass. */
async function offerWhole(sitting: Sitting, tip: Commit): Promise<RunResult> {
  const { project, series, live } = sitting;
  const campaign = sitting.campaign();
  const { axis, base, onto, sandbox } = campaign;
  const hasWork = (await diffTrees(project.repo, base.tree, tip.tree)).some(({ path }) => !isLogbookEntry(path));
  const id = newRunId();
  await series.journal.append({ type: 'offering', run: id });
  sitting.report({ kind: 'offering' });
  return offer({
    ...live,
    onProgress: undefined,
    id,
    task: { statement: paragraphs(axis.trim(), list(sinceBase(campaign))), task_id: taskIdOf(axis), proof: 'none' },
    base: base.id,
    from: hasWork ? tip.id : base.id,
    branch: onto ?? undefined,
    sandbox,
  });
}

function sinceBase({ metrics, progress }: Campaign): string[] {
  return Object.entries(metrics).map(([name, movement]) =>
    describeMovement(name, { ...movement, candidate: progress[name]?.candidate ?? movement.candidate }),
  );
}

/** What agents and tests wrote is quoted, so that it can mention nobody and close nothing. */
async function describeForHost(sitting: Sitting, tip: Commit, { outcome, findings }: VerdictData): Promise<string> {
  const campaign = sitting.campaign();
  const entries = await readLogbook(await openTree(sitting.project.repo, tip.tree), campaign.axis);
  const reasons = findings
    .filter(({ severity }) => severity === 'review')
    .map(({ file, message }) => quoted(`${file ? `${file}: ` : ''}${message}`));
  return paragraphs(
    `Each pass was verified against the one before it. The whole, at ${tip.id}, is **${outcome}**.`,
    list(sinceBase(campaign)),
    section('For a person to judge', reasons.join('\n')),
    section('The latest entries of the logbook', ...entries.map(quoted)),
  );
}
