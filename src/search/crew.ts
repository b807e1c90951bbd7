import { resolve } from 'node:path';
import type { Agent, AgentChoice } from '../agents/agent.ts';
import { chooseAgent } from '../agents/choose.ts';
import type { Policy } from '../project/policy.ts';
import type { Project } from '../project/project.ts';
import type { RunPlan } from './state.ts';

/** The agents of one run. */
export interface Crew {
  readonly agents: readonly Agent[];
  readonly reviewer: Agent | undefined;
}

interface Wishes {
  readonly agent?: AgentChoice | readonly AgentChoice[] | undefined;
  readonly reviewer?: AgentChoice | boolean | undefined;
}

/** What the caller asked for, or else the policy, or else the first agent that is installed. */
export function crewFor(project: Project, { agents, settings }: Policy, wishes: Wishes): Promise<Crew> {
  const given = [wishes.agent ?? agents].flat();
  const reviewer = wishes.reviewer === true ? settings.review || true : (wishes.reviewer ?? settings.review);
  return hire(project, given.length > 0 ? given : [undefined], reviewer);
}

/** An undefined choice is the first agent that is installed. */
export async function hire(
  { host }: Project,
  choices: readonly (AgentChoice | undefined)[],
  reviewer: AgentChoice | boolean | undefined,
): Promise<Crew> {
  const one = (choice: AgentChoice | undefined): Promise<Agent> => chooseAgent(choice ? [absolute(choice)] : [], host);
  const agents = await Promise.all(choices.map(one));
  // A second family sees what the first is blind to.
  return { agents, reviewer: reviewer === true ? agents.at(-1) : reviewer ? await one(reviewer) : undefined };
}

export function choicesOf({ agents, reviewer }: Crew): Pick<RunPlan, 'agents' | 'reviewer'> {
  return { agents: agents.map(({ choice }) => choice), reviewer: reviewer?.choice };
}

function absolute(choice: AgentChoice): AgentChoice {
  return typeof choice === 'object' && 'scripted' in choice ? { scripted: resolve(choice.scripted) } : choice;
}
