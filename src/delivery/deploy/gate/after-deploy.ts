import { paragraphs } from '../../../base/markdown.ts';
import { fenced } from '../../markup.ts';
import { changeOf } from '../before-merge.ts';
import { attachFiles, attest } from '../evidence.ts';
import { AFTER_DEPLOY, decideSteps } from '../steps/decide.ts';
import { runSteps } from '../steps/run.ts';
import { withSite } from '../steps/site.ts';
import { describeBad, evidenceText } from '../texts.ts';
import { undoFor, type Voyage } from './voyage.ts';

/** Runs the later steps against the deployed app, and puts the evidence before a person. */
export async function testDeployed(voyage: Voyage): Promise<void> {
  const { claim, pull, sandbox, shipment } = voyage;
  const commit = shipment.deployment?.commit ?? claim.line.base.id;
  const [run, { from, to }] = [await voyage.run(), await voyage.merged()];
  const decided = decideSteps(AFTER_DEPLOY, claim.line.policy.settings, {
    paths: (await changeOf(claim, from, to)).paths,
    // The agent judged its own commit, and not what a person added to it.
    choices: pull.head === shipment.commit ? shipment.choices : {},
    isHighRisk: claim.order.risk === 'high',
  });
  const { steps: fresh, bad } = await withSite(claim, { commit, sandbox, isDeployed: true }, (site) =>
    runSteps({ claim, site, run }, decided),
  );
  const steps = shipment.steps.map((step) => fresh.find(({ name }) => name === step.name) ?? step);
  const head = await attest(claim, run, commit, fresh);
  const deployed = shipment.deployment?.result ? [shipment.deployment.result] : [];
  const listed = [...steps.slice(0, -fresh.length), ...deployed, ...fresh];
  const urls = await attachFiles(claim, run, [...deployed, ...fresh]);
  const shown = evidenceText({ steps: listed, fresh: [...deployed, ...fresh], urls, run, head });
  const lead = `${pull.url || `#${pull.id}`} is merged, and deployed as ${commit}.`;

  if (bad?.step.status === 'unknown') return voyage.callPerson(describeBad(bad), { steps }, shown);
  if (bad) {
    const text = paragraphs(`${lead} A step failed, so it is being reverted.`, fenced(describeBad(bad)), shown);
    return voyage.announce('failed', text, { steps, ...undoFor(describeBad(bad)) });
  }
  const text = paragraphs(
    lead,
    shown,
    'Comment `@ratchet accept` to keep it, or `@ratchet reject: REASON` to revert it.',
  );
  await voyage.announce('deployed', text, { steps, isTested: true, heard: await voyage.heardSoFar() });
}
