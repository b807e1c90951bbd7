import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { once } from '../base/memo.ts';
import type { Mount, Sandbox } from './confinement.ts';

const ISOLATION = '--unshare-user --unshare-pid --unshare-ipc --unshare-uts --unshare-cgroup-try'.split(' ');
const HARDENING = '--cap-drop ALL --die-with-parent'.split(' ');

/**
 * With `--new-session` the sandbox's first process leaves our process group a moment before it is tied to its parent,
 * and survives a kill in between. So it stays in the group, and only the command gets a session of its own.
 */
const OWN_SESSION = '/usr/bin/setsid';

const SYSTEM_FOLDERS = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32'];

/** `/etc` also holds password hashes and private keys, so only what programs need to start is mounted. */
const PUBLIC_ETC =
  /^(alternatives|ca-certificates|crypto-policies|debian_version|fonts|group|hosts|java.*|ld\.so\.(cache|conf)|localtime|maven|mime\.types|nsswitch\.conf|os-release|passwd|protocols|python3.*|resolv\.conf|services|timezone)$/;
const CERTIFICATES = ['ssl/certs', 'ssl/cert.pem', 'ssl/openssl.cnf', 'pki/ca-trust', 'pki/tls/certs', 'pki/java'];

const systemArguments = once((): string[] => {
  const folders = SYSTEM_FOLDERS.flatMap((folder) => {
    const found = lstatSync(folder, { throwIfNoEntry: false });
    if (!found) return [];
    return found.isSymbolicLink() ? ['--symlink', readlinkSync(folder), folder] : ['--ro-bind', folder, folder];
  });
  const etc = [...readdirSync('/etc').filter((name) => PUBLIC_ETC.test(name)), ...CERTIFICATES];
  const settings = etc.flatMap((name) => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`]);
  return [...folders, ...settings, '--proc', '/proc', '--dev', '/dev'];
});

export function isSystemPath(path: string): boolean {
  return SYSTEM_FOLDERS.some((folder) => `${path}/`.startsWith(`${folder}/`));
}

export function bubblewrap(program: string, forks: Sandbox['forks']): Sandbox {
  return {
    kind: 'bubblewrap',
    forks,
    hasNamespaces: true,
    confine: ({ argv, cwd, mounts, hostNetwork }) => [
      program,
      ...ISOLATION,
      ...HARDENING,
      ...(hostNetwork ? [] : ['--unshare-net']),
      ...systemArguments(),
      ...mounts.flatMap(mountArguments),
      '--chdir',
      cwd,
      '--',
      OWN_SESSION,
      ...argv,
    ],
  };
}

function mountArguments(mount: Mount): string[] {
  switch (mount.kind) {
    case 'read':
      return ['--ro-bind-try', mount.source, mount.at];
    case 'write':
      return ['--bind', mount.source, mount.at];
    case 'hide':
      return ['--tmpfs', mount.at];
    case 'overlay':
      return [
        ...mount.layers.flatMap((layer) => ['--overlay-src', layer]),
        '--overlay',
        mount.upper,
        mount.work,
        mount.at,
      ];
  }
}
