#!/usr/bin/env bash
# An AVX2 build must explain itself on a CPU without AVX2, and not crash. Needs qemu-user.
set -euo pipefail
raypack=${1:?usage: tests/old-cpu.sh RAYPACK}
[ "$(uname -m)" = x86_64 ] || exit 0

for cpu in Nehalem SandyBridge; do
    status=0
    said=$(qemu-x86_64 -cpu "$cpu" "$raypack" --version 2>&1) || status=$?
    if [ "$status" != 1 ] || [[ $said != *"target-cpu=x86-64"* ]]; then
        echo "on $cpu: exit status $status, and: $said" >&2
        exit 1
    fi
    echo "on $cpu it says how to rebuild"
done
