import { once } from 'node:events';
import { dashboard } from '../../dashboard/server.ts';
import { EXIT, type Context } from '../context.ts';

export default async function dashboardCommand(context: Context, flags: { readonly port?: number }): Promise<number> {
  const served = await dashboard({ ...context, port: flags.port });
  const { url, port, takenPort } = served;
  // One line in either form, so that a caller can read it while the command goes on.
  process.stdout.write(`${context.json ? JSON.stringify({ url, port }) : url}\n`);
  if (takenPort)
    process.stderr.write(`Port ${takenPort} is taken, so links in comments do not lead to this dashboard.\n`);
  process.stderr.write('Whoever has this URL can read and decide. Ctrl-C stops the dashboard.\n');
  if (!context.signal.aborted) await once(context.signal, 'abort');
  await served.close();
  return EXIT.ok;
}
