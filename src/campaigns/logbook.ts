import { list, paragraphs, section } from '../base/markdown.ts';
import { clip, counted, firstLine, plainText } from '../base/text.ts';
import { commitAsUser } from '../git/commits.ts';
import type { Repository } from '../git/repository.ts';
import type { Commit } from '../git/revisions.ts';
import { editTree, writeFileEntry } from '../git/trees.ts';
import type { TreeFiles } from '../project/tree-files.ts';
import type { Spend } from '../search/state.ts';
import { describeMovement } from '../verify/metrics/movement.ts';
import { LOGBOOK_FOLDER } from '../verify/roles.ts';
import { bankedPasses, type Campaign, type CampaignStop, type Pass } from './state.ts';
import { axisName } from './store.ts';

const BRIEFED_ENTRIES = 3;
const MAX_ENTRY_LENGTH = 4000;
const MAX_LISTED = 10;
const MAX_LINE_LENGTH = 300;

/** The latest entries on an axis, oldest first. */
export async function readLogbook(tree: TreeFiles, axis: string): Promise<string[]> {
  const folder = folderOf(axis);
  const paths = [...tree.entries.keys()].filter((path) => path.startsWith(folder));
  const dated = await Promise.all(
    paths
      .toSorted()
      .slice(-BRIEFED_ENTRIES)
      .map((path) => tree.text(path)),
  );
  return dated.flatMap((text) => (text ? clip(plainText(text).trim(), MAX_ENTRY_LENGTH) : []));
}

/** Each entry is a file of its own, so that two campaigns never conflict. Harmless to repeat. */
export async function withEntry(
  repo: Repository,
  tip: Commit,
  campaign: Campaign,
  stop: CampaignStop,
): Promise<Commit> {
  const text = paragraphs(`# ${firstLine(campaign.axis)}`, `${describeCampaign(campaign, stop)}\n`);
  const edit = { path: `${folderOf(campaign.axis)}${campaign.id}.md`, entry: await writeFileEntry(repo, text) };
  const tree = await editTree(repo, tip.tree, [edit]);
  if (tree === tip.tree) return tip;
  const message = `Add campaign ${campaign.id} to the logbook\n`;
  return { tree, id: await commitAsUser(repo, { tree, parents: [tip.id], message }) };
}

function describeGains(campaign: Campaign): string {
  const moved = Object.entries(campaign.progress).map((entry) => describeMovement(...entry));
  const banked = `Passes banked: ${bankedPasses(campaign).length} of ${campaign.passes.length}`;
  return `${[banked, ...moved].join('; ')}.`;
}

function describeCampaign(campaign: Campaign, stop: CampaignStop): string {
  const { passes, spend, turns, metric } = campaign;
  // Rules and files only: a finding's own words could quote what a metric counts.
  const failures = passes.flatMap(({ refusals }) =>
    refusals
      .filter(({ rule }) => rule !== 'no_proof')
      .map(({ rule, file }) => `\`${rule}\`${file ? ` in \`${file}\`` : ''}`),
  );
  const lessons = passes.flatMap(({ lesson }) => lesson ?? []);
  const why = ['gave-up', 'question'].includes(stop.reason) ? `the agent said: ${stop.message}` : stop.message;
  return paragraphs(
    list([describeGains(campaign), `Stopped: ${oneLine(why)}`, `Cost: ${describeCost(turns, spend)}`]),
    section('Banked', shortList(bankedPasses(campaign).map((pass) => describePass(pass, metric)))),
    section('Failed', shortList(failures)),
    section('Lessons, in the agent’s words', shortList(lessons)),
  );
}

export function describePass({ number, metrics, summary }: Pass, metric: string | undefined): string {
  const movement = metric === undefined ? undefined : metrics[metric];
  const facts = [metric && movement && describeMovement(metric, movement), summary && `“${firstLine(summary)}”`];
  return [`Pass ${number}`, facts.filter(Boolean).join(', ')].filter(Boolean).join(': ');
}

function describeCost(turns: number, { ms, usd, tokens }: Spend): string {
  const priced = [usd !== undefined && `$${usd.toFixed(2)}`, tokens !== undefined && counted(tokens, 'token')];
  return [counted(turns, 'attempt'), `${Math.round(ms / 1000)} s`, ...priced].filter(Boolean).join(', ');
}

function shortList(items: readonly string[]): string {
  return list([...new Set(items.map(oneLine))].slice(-MAX_LISTED));
}

function oneLine(text: string): string {
  return clip(plainText(text).trim().replace(/\s+/g, ' '), MAX_LINE_LENGTH);
}

function folderOf(axis: string): string {
  return `${LOGBOOK_FOLDER}/${axisName(axis)}/`;
}
