import { CACHE_FOLDER } from '../../base/assets.ts';
import { whereInstalled, type Detected, type Stack } from './stack.ts';

/** `target` itself is also a name that source folders have. */
const IN_TARGET = 'debug/ release/ doc/ tmp/ package/ nextest/ flycheck*/ CACHEDIR.TAG .rust*.json .future-incompat-*';

const CACHE = `$PWD/${CACHE_FOLDER}`;
const INCREMENTAL = '$CARGO_BUILD_BUILD_DIR/debug/incremental';

/**
 * Downloads crates only where the user's cache lacks some, then compiles them. Cargo tells what is fresh by times, so
 * nothing that was compiled from the project's own files is kept, but for rustc's incremental cache, which goes by content.
 */
const PREPARE = [
  `packages() { cargo tree --workspace --prefix none "$@"; }`,
  `packages --offline >/dev/null 2>&1 || { export CARGO_HOME="${CACHE}/cargo-home"; cargo fetch || exit; }`,
  `export CARGO_BUILD_BUILD_DIR="${CACHE}/cargo-build" CARGO_TARGET_DIR="$TMPDIR/target" CARGO_NET_OFFLINE=true`,
  `mkdir -p "$CARGO_BUILD_BUILD_DIR"`,
  `cargo build --workspace; cargo test --workspace --no-run`,
  `mv "${INCREMENTAL}" "${CACHE}/aside" 2>/dev/null`,
  `cargo clean $(packages | sed -n 's|^\\([^ ]*\\) v\\([^ ]*\\) .*(/.*|-p \\1@\\2|p' | sort -u) || rm -rf "$CARGO_BUILD_BUILD_DIR"`,
  `mv "${CACHE}/aside" "${INCREMENTAL}" 2>/dev/null || rm -rf "${CACHE}/aside"`,
];

export const rustStack: Stack = {
  installed: [CACHE_FOLDER],
  litter: [CACHE_FOLDER, ...IN_TARGET.split(' ').map((name) => `**/target/${name}`)],
  manifests: /^Cargo\.(toml|lock)$/,
  registries: ['*.crates.io'],

  async detect(files): Promise<Detected | undefined> {
    const manifest = await files.text('Cargo.toml');
    if (manifest === undefined) return undefined;
    const scope = /^\[workspace\]/m.test(manifest) && !/^default-members\b/m.test(manifest) ? ' --workspace' : '';
    return {
      name: 'cargo',
      checks: { build: `cargo build${scope}`, test: `cargo test${scope}` },
      install: whereInstalled('cargo', PREPARE),
      installName: 'cargo fetch',
      installsTo: [],
    };
  },
};
