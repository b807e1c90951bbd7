import type { Crew } from './crew.ts';
import type { Meter } from './meter.ts';
import type { OnProgress } from './progress.ts';
import type { Site } from './seat.ts';
import type { OwnedRun } from './store.ts';

/** What the loop works with. */
export interface Search extends Site, Crew {
  readonly run: OwnedRun;
  readonly meter: Meter;
  readonly onProgress: OnProgress;
}
