#!/usr/bin/env bash
# Installs the package outside the checkout, both ways that users do, and uses it there.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'wait; chmod -R u+rwX "$scratch"; rm -rf "$scratch"' EXIT
export XDG_STATE_HOME=$scratch/state
cd "$scratch"

try_installed() {
  npm install --global --prefix "$scratch/$1" --no-audit --no-fund --allow-git=all "$2"
  "$1/bin/ratchet" demo --dir "$1-demo"
  "$1/bin/ratchet" approve --repo "$1-demo"
  (cd "$1-demo" && npm test >/dev/null)
}

try_installed cloned "git+file://$checkout" &
cloned=$!
(cd "$checkout" && npm pack --silent --pack-destination "$scratch" >/dev/null)
try_installed packed "$scratch"/ratchet-*.tgz

# The manual's tour, as it is written.
(
  export PATH=$scratch/packed/bin:$PATH GIT_{AUTHOR,COMMITTER}_NAME=Reader GIT_{AUTHOR,COMMITTER}_EMAIL=reader@localhost
  bash -euo pipefail -c "$(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$checkout/docs/getting-started.md")"
  test -s slugs/README.md
)

# The library's types must stand without any of the packages that are bundled into it.
mkdir consumer && cd consumer
echo '{ "type": "module" }' >package.json
npm install --no-audit --no-fund "$scratch"/ratchet-*.tgz
cat >use.ts <<'TS'
import { verify, type Outcome } from 'ratchet';

const outcome: Outcome = (await verify({ repo: '../packed-demo', base: 'HEAD~1' })).outcome;
if (outcome !== 'green') throw new Error(`the landed commit is ${outcome}`);
TS
"$checkout/node_modules/.bin/tsc" --strict --module nodenext --target es2023 --types node --typeRoots "$checkout/node_modules/@types" use.ts
node use.js

wait "$cloned"
