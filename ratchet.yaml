# yaml-language-server: $schema=schemas/ratchet.json
checks:
  build: node scripts/build.mjs
  # The quick suite. The full one installs system packages, so it is left to .ci/run.
  test: { run: vitest run --project quick, timeout_s: 1200 }
  types: npm run types
  lint: npm run lint
  format: npm run format:check
