import { paragraphs, section } from '../../base/markdown.ts';
import type { TurnResult } from '../../agents/agent.ts';
import { RatchetError } from '../../base/errors.ts';
import { consult } from '../../search/consult.ts';
import { loadPrompt } from '../../search/prompts.ts';
import { queueError } from '../errors.ts';
import { historyTool } from '../memory/history.ts';
import { record, type Claim } from '../state/claim.ts';
import { worked, type Worked } from '../work/hand-off.ts';
import type { AgentOptions } from '../work/job.ts';
import { code, fenced } from '../markup.ts';
import type { Document } from './answer-due.ts';
import { postResult } from './answer.ts';
import { designText } from './design.ts';
import { contextOf } from './mentions.ts';
import type { Result } from './results.ts';
import { SMALL_LABEL } from './size.ts';

const MAX_LAPSES = 3;
const PROMPTS = { refinement: 'refine', design: 'design' } as const;

/** Has an agent read the project and write a refinement or a design, and posts it. No code leaves its workspace. */
export async function writeDocument(begun: Claim, options: AgentOptions): Promise<Worked> {
  const due = begun.duties?.find((duty) => duty.kind === 'document');
  if (!due) return worked(begun, 'withdrawn', 'nothing is asked any more');
  const { document, commands } = due;
  const isHopeless = begun.ledger.lapses >= MAX_LAPSES;
  const turn = isHopeless ? undefined : await ask(begun, due, options);
  const answer = turn
    ? answerOf(begun, document, turn)
    : failure(document, `${MAX_LAPSES} workers in a row died on it`);
  const claim = { ...begun, ledger: { ...begun.ledger, working: undefined, lapses: 0 } };
  await postResult(claim, { ...answer, answers: commands.map(({ id }) => id) });
  return { ...worked(claim, 'answered', answer.kind === 'note' ? `no ${document} came of it` : ''), job: document };
}

async function ask(claim: Claim, due: Document, { agent, sandbox }: AgentOptions): Promise<TurnResult> {
  const { queue, line, order, chapter, owned } = claim;
  const { project, forge } = queue;
  const signal = AbortSignal.any([project.host.signal, owned.signal]);
  try {
    const turn = await consult({
      project: { ...project, host: { ...project.host, signal } },
      commit: line.base,
      agent: [agent].flat()[0],
      sandbox,
      tools: { history: historyTool(forge) },
      briefing: paragraphs(
        await loadPrompt(line.files, PROMPTS[due.document]),
        section('Task', order.mention ? chapter?.statement : order.task.statement),
        ...(chapter ? contextOf(chapter.thread) : []).map(({ title, text }) => section(title, text)),
        section('What is asked now', ...due.commands.map(({ text }) => text)),
      ),
    });
    signal.throwIfAborted();
    const { ending } = turn;
    if (ending.kind === 'unusable') throw new RatchetError(ending.code, ending.message, ending.hint);
    if (ending.kind === 'limited')
      throw queueError('worker-stopped', 'the agent met a usage limit', 'run the command again later');
    return turn;
  } catch (error) {
    // A fault of this worker says nothing about the item.
    if (!owned.signal.aborted) await record(claim, { ...claim.ledger, working: undefined });
    throw error;
  }
}

function answerOf(
  { chapter, order }: Claim,
  kind: Document['document'],
  { outbox, ending, lastWords }: TurnResult,
): Omit<Result, 'answers'> {
  const notes = outbox.notes ?? {};
  const document = notes[kind];
  if (!document) {
    const why = outbox.question ?? outbox.giveUp ?? ('message' in ending ? ending.message : lastWords);
    return failure(kind, why.trim() || `the agent left no ${kind}.md`);
  }
  if (kind === 'refinement')
    return { kind, text: paragraphs('Criteria and questions, in the agent’s words:', fenced(document, 16_000)) };
  const plans = Object.entries(notes).flatMap(([name, text]) => (name.startsWith('plan-') ? text : []));
  const reason = chapter?.designFirst;
  const lead = paragraphs(
    reason && `This gets a design first, since ${code(reason)}.`,
    order.mention &&
      reason &&
      `\`@ratchet accept\` turns this version into plans, and \`@ratchet rework …\` asks for another. To do without a design, label the item \`${SMALL_LABEL}\`, reject this one, and ask again.`,
  );
  return { kind, text: designText(lead, document, plans) };
}

function failure(kind: Document['document'], why: string): Omit<Result, 'answers'> {
  return { kind: 'note', text: paragraphs(`No ${kind} came of this.`, fenced(why), 'Ask again to try once more.') };
}
