#!/usr/bin/env bash
# Drains this node if its NVIDIA driver is broken, and for nothing else. Needs jq. In slurm.conf:
#   HealthCheckProgram=/etc/slurm/health-check.sh
#   HealthCheckInterval=300
set -euo pipefail
export PATH=$PATH:/usr/local/bin:/usr/bin # slurmd passes no PATH
node=${SLURMD_NODENAME:?slurmd sets this to the name of the node}

# A busy driver can be slow, and slurmd allows 60 seconds. If envcheck itself fails, the script ends here.
report=$(envcheck --format json --fail-on never --timeout 30s)
reason=$(jq --raw-output '
  first(.findings[] | select(.rule == "driver-state" and .severity == "error"))
  | "envcheck: \(.message): \(.evidence[0].fact)" | gsub("[[:cntrl:]\"]"; " ")' <<<"$report")
[ -n "$reason" ] || exit 0

# A node that is out of service already keeps its reason, which may be an administrator's.
drained=$(sinfo --all --noheader --nodes="$node" --states=drain --format=%N)
[ -n "$drained" ] || scontrol update NodeName="$node" State=DRAIN Reason="$reason"
