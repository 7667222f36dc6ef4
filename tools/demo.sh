#!/usr/bin/env bash
# Both main jobs, with their reports under out/demo.
set -euo pipefail
PATH=$PWD/build/bin:$PATH

echo "== The ROV flies the helix under the paper's two controllers, and under the default"
truekeel compare helix --with s-surface,sarwnn,mpc --seeds 0:10 --out out/demo/controllers
truekeel simulate helix --with sarwnn --out out/demo/helix | tail -n 1

echo
echo "== The rover records nominal driving, trains a guard (once), then meets a side slope with and without it"
truekeel simulate side-slope --out out/demo/side-slope
