#!/usr/bin/env bash
# Runs a command, and prints the most MB that it and its descendants held, resident and sampled
# every 20 ms. Shared pages count once for each process, so it errs on the high side.
#
# usage: tests/bench/weigh.sh COMMAND...
set -u

family_kb() {
    cat /proc/[0-9]*/status 2>/dev/null | awk -v root="$1" '
        /^Pid:/ { pid = $2 }
        /^PPid:/ { parent[pid] = $2 }
        /^VmRSS:/ { kb[pid] = $2 }
        END {
            for (pid in kb)
                for (up = pid; up in parent; up = parent[up])
                    if (up == root) total += kb[pid]
            print total + 0
        }'
}

"$@" >/dev/null &
most_kb=0
while kill -0 $! 2>/dev/null; do
    now_kb=$(family_kb $!)
    most_kb=$((now_kb > most_kb ? now_kb : most_kb))
    sleep 0.02
done
echo $((most_kb * 1024 / 1000000))
wait $!
