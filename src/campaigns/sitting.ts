import type { Policy } from '../project/policy.ts';
import type { Project } from '../project/project.ts';
import type { RunProgress } from '../search/progress.ts';
import type { LiveOptions } from '../search/run.ts';
import type { Commit } from '../git/revisions.ts';
import type { Campaign, Pass } from './state.ts';
import type { Series } from './store.ts';

/** What a campaign is doing, for a face to show. Each pass also reports as any run does. */
export type CampaignProgress =
  | RunProgress
  | { readonly kind: 'campaign'; readonly campaign: Campaign; readonly branch: string }
  | { readonly kind: 'loss'; readonly message: string }
  | { readonly kind: 'pass'; readonly number: number }
  | { readonly kind: 'passed'; readonly pass: Pass }
  | { readonly kind: 'offering' };

/** One process's time with a campaign. */
export interface Sitting {
  readonly project: Project;
  readonly series: Series;
  /** The base's, which no pass can change. */
  readonly policy: Policy;
  /** For its runs, which end when it loses its lease. */
  readonly live: LiveOptions;
  readonly report: (progress: CampaignProgress) => void;
  campaign(): Campaign;
  /** The last banked commit. */
  tip(): Promise<Commit>;
}
