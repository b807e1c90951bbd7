import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { EvidenceFile, StepResult } from '../../../receipts/evidence.ts';
import type { ReviewView } from '../../review.ts';
import { fetchFile } from '../data.ts';
import { shortCommit, shortNumber } from '../format.ts';
import { labelOf } from '../tones.ts';
import { Panel } from './basics.tsx';
import { Check } from './verdict.tsx';

export function Evidence({ run, steps }: NonNullable<ReviewView['evidence']>): VNode {
  return (
    <Panel title="Evidence" aside="from the receipts">
      <ul class="checks">
        {steps.map((step) => (
          <Check name={labelOf(step.name)} status={step.status} durationMs={step.evidence?.durationMs}>
            <Step run={run} step={step} />
          </Check>
        ))}
      </ul>
    </Panel>
  );
}

function Step({
  run,
  step: { status, reason, isAgentsWord, evidence },
}: {
  readonly run: string;
  readonly step: StepResult;
}): VNode {
  const why = reason && `: ${isAgentsWord ? `the agent says “${reason}”` : reason}`;
  if (!evidence) return <>{labelOf(status) + (status === 'not-configured' ? '' : why)}</>;
  const { command, exit, commit, environment, files } = evidence;
  const facts = [
    exit === null ? 'never started' : `exit ${exit}`,
    shortCommit(commit),
    environment.url,
    `sandbox ${environment.sandbox}`,
  ];
  return (
    <span class="step" title={reason}>
      <code>{command}</code>
      <span class="faint">{facts.filter(Boolean).join(' · ')}</span>
      {files
        .filter(({ bytes }) => bytes > 0)
        .map((file) => (
          <Kept key={file.sha256} run={run} file={file} />
        ))}
    </span>
  );
}

/** An agent's code wrote these files. A PNG is shown, and any other is only ever a download. */
function Kept({ run, file: { name, sha256, bytes } }: { readonly run: string; readonly file: EvidenceFile }): VNode {
  const isImage = name.endsWith('.png');
  const [url, setUrl] = useState<string | null>();
  useEffect(() => {
    const made = fetchFile(`runs/${run}/evidence/${sha256}`, isImage ? 'image/png' : 'application/octet-stream');
    void made.then(setUrl);
    return () => void made.then((old) => old && URL.revokeObjectURL(old));
  }, []);
  if (!url) return <span class="faint">{url === null ? `${name} cannot be read` : name}</span>;
  return (
    <a href={url} download={name} title={`SHA-256 ${sha256}`}>
      {isImage && <img src={url} alt="" />}
      {name} <span class="faint">{shortNumber(bytes / 1000)} kB</span>
    </a>
  );
}
