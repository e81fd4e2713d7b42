#!/usr/bin/env bash
# Runs sweep.yaml in kubectl's current context and namespace, and names the odd nodes.
# Usage: sweep.sh [TIME TO WAIT FOR THE PODS, 10m unless given]
set -euo pipefail
manifest=$(dirname "$0")/sweep.yaml

kubectl create --filename="$manifest" >&2
trap 'kubectl delete --cascade=foreground --filename="$manifest" >&2' EXIT
# Where a broken driver keeps the container from starting, the wait runs out and that node is named below.
kubectl rollout status daemonset/envcheck-sweep --timeout="${1:-10m}" >&2 || true

reports() {
  local pod node report status=0
  while read -r pod node; do
    if report=$(kubectl logs "$pod" --container=envcheck) && [ -n "$report" ]; then
      printf '%s\n' "$report"
    else
      echo "sweep: no report from $node (pod $pod)" >&2
      status=1
    fi
  done
  return $status
}

# The GPUs may be running jobs, so a lack of free memory is no fault.
kubectl get pods --selector=app=envcheck-sweep --no-headers --output=custom-columns=POD:.metadata.name,NODE:.spec.nodeName |
  reports | envcheck compare --require gpu --ignore gpu-memory -
