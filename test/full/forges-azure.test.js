import { expect, test } from 'vitest';
import { textOf } from '../../src/forges/azure/text.ts';
import { misfits } from '../support/azure-fake-types.js';
import { startAzure } from '../support/azure-fake.js';
import { startGitHub } from '../support/github-fake.js';
import { boardContract, hostContract, hostedContract } from '../forges/contract.js';
import { checkoutOf, forgeOf } from '../forges/support.js';

const VOTES = { approved: 10, 'changes-requested': -5 };
const policy = (id, settings) => ({ id: 7, isEnabled: true, isBlocking: true, type: { id }, settings });

async function azureWorld() {
  const azure = await startAzure();
  return Object.assign(azure, {
    settings: { forge: azure.setting },
    nameOf: (user) => `${user}@example.com`,
    envOf: (user) => ({ RATCHET_FORGE_TOKEN: azure.tokenOf(user) }),
    // A vote has no text.
    seen: (review) => ({ ...review, body: '' }),
    review: (_forge, id, { decision, inline }) =>
      inline ? azure.commentOnLine('person', id, inline) : azure.vote('person', id, VOTES[decision]),
    protect({ statuses: [status], approvals }) {
      const [statusGenre, statusName] = status.split('/');
      azure.state.policies.push(
        policy('cbdc66da-9728-4af8-aada-9a5a32e4a226', { statusGenre, statusName }),
        policy('fa4e907d-c16b-4a4c-9dfa-4906e5d171dd', { minimumApproverCount: approvals }),
      );
    },
    download: (address) => azure.state.files[/attachments\/(\d+)/.exec(address)[1] - 1],
  });
}

boardContract(azureWorld);
hostContract(azureWorld);
hostedContract(azureWorld);

test('the check against the SDK finds a wrong field, word and type', () => {
  const faults = misfits({ body: '', status: 'open', createdBy: { id: 1 } }, 'Git.GitPullRequest');
  expect(faults.join()).toMatch(/has no body.*cannot be open.*createdBy.id is no string/);
});

test('a comment from the browser’s editor reads as text, and a quoted command stays quoted', () => {
  expect(textOf('<div><a href="#">@ratchet</a>&nbsp;fix a &lt; b</div><div>now</div>')).toBe('@ratchet fix a < b\nnow');
  expect(textOf('<blockquote>@ratchet reject</blockquote>')).toBe('> @ratchet reject');
});

test('a tag that a person adds in the same moment is kept', async () => {
  const azure = await azureWorld();
  const { board } = await (await checkoutOf(azure)).open();
  const { id } = await board.createItem({ title: 'One', body: '', labels: ['state:ready'] });
  azure.state.afterRead = (item) => {
    Object.assign(item, { rev: item.rev + 1 }).fields['System.Tags'] += '; urgent';
    azure.state.afterRead = undefined;
  };
  await board.ensureNoLabel(id, 'state:ready');
  expect((await board.item(id)).labels).toEqual(['urgent']);
});

test('a long description is listed whole, and a failed build policy is a red status', async () => {
  const azure = await azureWorld();
  const checkout = await checkoutOf(azure);
  const { host } = await checkout.open();
  const [head, body] = [await checkout.commitOn('work', { 'b.txt': '' }), 'long '.repeat(200)];
  await host.ensurePull({ branch: 'work', base: 'main', title: 'Work', body });
  expect(await host.pulls()).toMatchObject([{ body }]);
  azure.state.evaluations.push({
    status: 'rejected',
    configuration: policy('0609b952-1397-4640-95ec-e00a01b2c241', { displayName: 'CI' }),
  });
  expect(await host.statuses(head)).toMatchObject([{ name: 'CI', state: 'failure' }]);
});

test('its board works beside another host, with a token of its own', async () => {
  const [azure, github] = [await startAzure(), await startGitHub()];
  const checkout = await checkoutOf(github);
  const settings = { forge: github.setting, board: { ...azure.setting, repo: azure.setting.repo.split('/')[0] } };
  checkout.commit({ 'ratchet.yaml': JSON.stringify(settings) });
  const env = { RATCHET_FORGE_TOKEN: github.tokenOf('bot') };
  await expect(forgeOf(checkout, settings, env)).rejects.toMatchObject({ code: 'forge-no-token' });

  const forge = await forgeOf(checkout, settings, { ...env, RATCHET_BOARD_TOKEN: azure.tokenOf('person') });
  const item = await forge.board.createItem({ title: 'Apart', body: '', labels: [] });
  expect([item.author, await forge.host.self()]).toEqual(['person@example.com', 'bot']);
  expect(await forge.board.canWrite('person@example.com')).toBe(true);
  expect(forge.closing(item.id)).toBe(`For ${item.url}`);
});
