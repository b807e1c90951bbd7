// Bundles everything into dist/, so that the package has no runtime dependencies.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { chmodSync, cpSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
rmSync('dist', { recursive: true, force: true });

const sources = readdirSync('src', { recursive: true, withFileTypes: true })
  .filter((entry) => entry.isFile())
  .map((entry) => join(entry.parentPath, entry.name))
  .toSorted();
const shared = { bundle: true, platform: 'node', target: 'node20', metafile: true, logLevel: 'warning' };

// With DEV=true in a user's environment, ink would load React's developer tools, which are not bundled.
const withoutInkDevtools = {
  name: 'without-ink-devtools',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\/ink\/build\/(utils|devtools)\.js$/ }, () => ({
      contents: 'export const isDev = () => false;',
    })),
};

// esbuild makes a chunk for each set of lazy modules that share a file, and Node takes half a millisecond for each chunk.
// So each lazy module imports the small files that nearly all of them need, which makes those one chunk.
const lazyIn = (file) =>
  [...readFileSync(file, 'utf8').matchAll(/\bimport\('(\.[^']+)'\)/g)].map(([, path]) => resolve(dirname(file), path));
const lazy = new Set(sources.flatMap(lazyIn));
const core = sources
  .filter((file) => /^src\/((base|git)\/|\w+\/errors\.ts)/.test(file))
  .map((file) => `import ${JSON.stringify(resolve(file))};`);
const withOneCore = {
  name: 'with-one-core',
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.ts$/ }, ({ path }) =>
      lazy.has(path) ? { contents: [readFileSync(path, 'utf8'), ...core].join('\n'), loader: 'ts' } : undefined,
    ),
};

const library = await build({
  ...shared,
  entryPoints: { ratchet: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir: 'dist/lib',
  format: 'esm',
  splitting: true,
  define: { __filename: 'import.meta.url', 'process.env.NODE_ENV': '"production"' },
  plugins: [withoutInkDevtools, withOneCore],
  banner: {
    js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
  },
});
chmodSync('dist/lib/ratchet.js', 0o755);

// Hooks are the files directly in a hooks/ folder. They run inside the sandbox, each on its own.
const hookFiles = sources.filter((file) => /\/hooks\/[^/]+$/.test(file));
const hooks = await build({
  ...shared,
  entryPoints: hookFiles
    .filter((file) => file.endsWith('.ts'))
    .map((file) => ({ in: file, out: basename(file, '.ts') })),
  outdir: 'dist/hooks',
  outExtension: { '.js': '.cjs' },
  format: 'cjs',
  // Runners load a reporter with require() and expect the value itself.
  footer: { js: 'module.exports = module.exports.default ?? module.exports;' },
});
cpSync('assets/hooks', 'dist/hooks', { recursive: true });

const page = await build({
  ...shared,
  platform: 'browser',
  target: ['es2023', 'chrome123', 'firefox121', 'safari17.5'],
  entryPoints: ['main.tsx', 'main.css', 'index.html', 'icon.svg'].map((name) => `src/dashboard/page/${name}`),
  loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
  outdir: 'dist/page',
  format: 'esm',
  minify: true,
});

// Playwright finds its own files by path, so it cannot be bundled. The screenshot hook needs only these.
const playwright =
  /^(|index\.js|(package|browsers)\.json|LICENSE|NOTICE|ThirdPartyNotices\.txt|lib(\/[^/]+\.js(\.LICENSE)?)?)$/;
cpSync('node_modules/playwright-core', 'dist/hooks/playwright', {
  recursive: true,
  filter: (source) => playwright.test(relative('node_modules/playwright-core', source)),
});

const grammars = ['javascript', 'typescript', 'tsx', 'python', 'go', 'rust', 'java'];
for (const name of grammars) {
  cpSync(`node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`, `dist/grammars/${name}.wasm`);
}
for (const kind of ['wasm', 'cjs']) {
  cpSync(`node_modules/web-tree-sitter/web-tree-sitter.${kind}`, `dist/grammars/runtime.${kind}`);
}

const bundled = Object.keys({ ...library.metafile.inputs, ...hooks.metafile.inputs, ...page.metafile.inputs })
  .map((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0])
  .filter(Boolean);
const copied = ['web-tree-sitter', '@vscode/tree-sitter-wasm', 'playwright-core'].map((name) => `node_modules/${name}`);
const notices = [...new Set([...bundled, ...copied])].map((folder) => {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  return `${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
});
writeFileSync('dist/THIRD-PARTY-NOTICES.txt', notices.join(`\n${'-'.repeat(80)}\n`));

// Cached verdicts are keyed by this, so that another build of the verifier never answers for this one.
const buildId = createHash('sha256');
for (const file of [...sources, ...readdirSync('dist/hooks', { recursive: true }).map((f) => join('dist/hooks', f))]) {
  if (/\.(ts|py|txt)$/.test(file)) buildId.update(readFileSync(file));
}
writeFileSync('dist/build-id', buildId.digest('hex'));

if (process.argv.includes('--types')) {
  execFileSync('node_modules/.bin/tsc', ['--emitDeclarationOnly'], { stdio: 'inherit' });
}
