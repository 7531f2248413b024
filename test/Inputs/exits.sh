#!/bin/sh
# exits.sh STATUS COMMAND...: runs COMMAND, and succeeds if it exits with STATUS.
expected=$1
shift
"$@"
status=$?
[ "$status" -eq "$expected" ] && exit 0
echo "exit status $status, expected $expected" >&2
exit 1
