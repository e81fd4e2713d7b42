#!/usr/bin/env bash
# Checks every usable node of a partition in the active Python environment, and names the odd ones.
# Usage: sweep.sh PARTITION [SRUN OPTION...]
set -euo pipefail
partition=${1:?usage: sweep.sh PARTITION [SRUN OPTION...]}
shift

# srun would wait for ever for a node that is down, drained or reserved.
usable=() left_out=()
states=$(sinfo --noheader --Node --partition="$partition" --format='%N %t')
while read -r node state; do
  case $state in
    idle | mix | alloc | comp | plnd | mix- | alloc+) usable+=("$node") ;;
    ?*) left_out+=("$node ($state)") ;;
  esac
done <<<"$states"
[ ${#left_out[@]} = 0 ] || echo "sweep: left out: ${left_out[*]}" >&2
if [ ${#usable[@]} = 0 ]; then
  echo "sweep: partition $partition has no usable node" >&2
  exit 2
fi

# --label keeps the nodes' lines apart. With --fail-on never, srun fails only where a node gives no report.
srun --job-name=envcheck --partition="$partition" --time=5 --gres=gpu:1 \
  --nodelist="$(IFS=,; echo "${usable[*]}")" --nodes=${#usable[@]} --ntasks-per-node=1 \
  --label --input=none --kill-on-bad-exit=0 "$@" \
  envcheck --format json --fail-on never |
  envcheck compare --require gpu -
