export type { AgentChoice } from './agents/agent.ts';
export { RatchetError } from './base/errors.ts';
export { serve, type ServeOptions } from './delivery/serve/serve.ts';
export { ask, type AskOptions, type Asked } from './delivery/threads/ask.ts';
export { backtest, type Backtest, type BacktestOptions } from './delivery/threads/backtest.ts';
export { evals, type Evals, type EvalsOptions } from './evals/evals.ts';
export { asymptote, curvesOf, type AsymptoteOptions, type Curve, type CurvePoint } from './campaigns/asymptote.ts';
export type { CampaignResult } from './campaigns/hand-off.ts';
export { metricHistory, metricHistoryOf, type MetricHistory, type MetricPoint } from './campaigns/history.ts';
export { improve, resumeCampaign, type ImproveOptions } from './campaigns/improve.ts';
export { installSchedule, type InstallScheduleOptions } from './campaigns/schedule/install.ts';
export { auditSchedule, runSchedule, type RunScheduleOptions } from './campaigns/schedule/schedule.ts';
export type { CampaignProgress } from './campaigns/sitting.ts';
export {
  next,
  release,
  submit,
  type Assignment,
  type Next,
  type NextOptions,
  type SubmitOptions,
  type Submitted,
} from './delivery/by-hand.ts';
export { approve, reject, type ApproveOptions } from './delivery/decisions.ts';
export { metrics, type Metrics } from './delivery/metrics.ts';
export { approveItem, rejectItem, retryItem, type ApproveItemOptions, type ItemOptions } from './delivery/review.ts';
export { itemDetail, status, type ItemDetail, type ItemStatus, type QueueStatus } from './delivery/status.ts';
export { sync, type SyncOptions, type Synced } from './delivery/sync.ts';
export { watch, type WatchEvent, type WatchOptions } from './delivery/watch.ts';
export type { Worked } from './delivery/work/hand-off.ts';
export { work, type WorkEvent, type WorkOptions, type WorkResult } from './delivery/work/work.ts';
export { pushHook, type HookOptions, type PushResult } from './delivery/hook/push.ts';
export { startHook, stopHook, type StopResult } from './delivery/hook/stop.ts';
export { checkMemory, type MemoryReport } from './delivery/memory/check.ts';
export { failOverdueStatuses, postStatus, type PostStatusOptions, type Posted } from './delivery/merge-status/post.ts';
export { reportFinding, type ReportOptions, type Reported } from './delivery/plans/report.ts';
export { updateSkills } from './delivery/skills/skills.ts';
export { dashboard, type Dashboard, type DashboardOptions } from './dashboard/server.ts';
export { flowStatus, runFlow, settleFlow, type FlowOptions, type RunFlowOptions } from './flows/flows.ts';
export {
  graph,
  graphStatus,
  resumeGraph,
  type GraphFileOptions,
  type GraphOptions,
  type ResumeGraphOptions,
} from './flows/graph/graph.ts';
export type { GraphStatus } from './flows/graph/status.ts';
export type { FlowStatus } from './flows/status.ts';
export { audit, type AuditOptions } from './gate/audit.ts';
export { diff, type Decided, type GateOptions, type Parked } from './gate/gate.ts';
export { demo, type Demo, type DemoOptions } from './onboarding/demo.ts';
export { doctor, type Diagnosis, type DoctorOptions } from './onboarding/doctor.ts';
export { init, type InitOptions, type Initialised } from './onboarding/init.ts';
export { taskFromFailing } from './onboarding/task.ts';
export { docs, type Docs, type DocsOptions } from './oracle/docs.ts';
export type { TaskFile } from './project/task.ts';
export type { Audit } from './receipts/audit.ts';
export type { RedteamRow } from './redteam/fire.ts';
export { redteam, type RedteamOptions, type RedteamResult } from './redteam/redteam.ts';
export { benchSnapshot, type SnapshotBench } from './search/bench-snapshot.ts';
export { gc, type Collected, type GcOptions } from './search/gc.ts';
export { rewind, show, type NodeDetail, type NodeOptions, type RewindOptions } from './search/nodes.ts';
export { runs, tree, type RunSummary, type RunTree, type Runs } from './search/overview.ts';
export type { RunProgress } from './search/progress.ts';
export {
  offer,
  resume,
  run,
  type OfferOptions,
  type ResumeOptions,
  type RunOptions,
  type RunResult,
} from './search/run.ts';
export type { Finding, Severity } from './verify/finding.ts';
export type { Outcome, Stage, StageName, Verdict, VerdictData } from './verify/verdict.ts';
export { verify, type VerifyOptions } from './verify/verify.ts';
export { evidenceFile, evidenceOf, type EvidenceOptions, type RunEvidence } from './delivery/deploy/evidence.ts';
