import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE_FOLDER } from '../base/assets.ts';
import type { Env } from '../base/host.ts';
import type { Attachment } from './fork.ts';

/** Locale, and where toolchains and certificates are. None of these is a credential. */
const ALLOWED =
  /^(LANG|LANGUAGE|LC_\w+|TZ|USER|LOGNAME|NVM_(DIR|BIN)|VOLTA_HOME|FNM_DIR|PNPM_HOME|COREPACK_HOME|BUN_INSTALL|ASDF_(DIR|DATA_DIR)|MISE_DATA_DIR|PYENV_(ROOT|VERSION)|VIRTUAL_ENV|CONDA_PREFIX|CARGO_HOME|RUSTUP_(HOME|TOOLCHAIN)|GO(ROOT|PATH|MODCACHE)|JAVA_HOME|(MAVEN|M2|GRADLE)_HOME|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE)$/;

/** What signs receipts or writes to the forge stays outside, whatever the policy names. */
export function isOwnCredential(name: string): boolean {
  return /^(RATCHET_\w*(TOKEN|KEY|SECRET)|(GH|GITHUB)(_ENTERPRISE)?_TOKEN|(GITEA|FORGEJO)_TOKEN|AZURE_DEVOPS_\w*(PAT|TOKEN)|SYSTEM_ACCESSTOKEN|ACTIONS_\w*TOKEN|GIT_CONFIG_\w+)$/.test(
    name,
  );
}

/** The part of the user's environment that a sandbox gets. A name in `also` may end in `*`. */
export function allowedEnv(env: Env, also: readonly string[]): Env {
  const isNamed = (name: string): boolean =>
    !isOwnCredential(name) &&
    also.some((wanted) => (wanted.endsWith('*') ? name.startsWith(wanted.slice(0, -1)) : name === wanted));
  return Object.fromEntries(Object.entries(env).filter(([name]) => ALLOWED.test(name) || isNamed(name)));
}

const CACHES = {
  GOCACHE: 'go-build',
  GOMODCACHE: 'go-modules',
  CARGO_HOME: 'cargo-home',
  CARGO_BUILD_BUILD_DIR: 'cargo-build',
};

/** The caches that an install has made, by the variable that names each. Paths are relative to the workspace's top. */
export function attachedCaches(attachments: readonly Attachment[]): [variable: string, path: string][] {
  const source = attachments.find(({ path }) => path === CACHE_FOLDER)?.source;
  return Object.entries(CACHES).flatMap(([variable, name]) =>
    source && existsSync(join(source, name)) ? [[variable, join(CACHE_FOLDER, name)]] : [],
  );
}

/** The attached folders with programs that come before the user's: a virtual environment, a pinned package manager. */
export function attachedPrograms(attachments: readonly Attachment[]): string[] {
  return attachments.flatMap(({ path, source }) => {
    if (path === CACHE_FOLDER) return existsSync(join(source, 'tools/bin')) ? join(path, 'tools/bin') : [];
    return !path.includes('/') && existsSync(join(source, 'pyvenv.cfg')) ? join(path, 'bin') : [];
  });
}
