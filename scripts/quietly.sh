#!/bin/sh
# Usage: quietly.sh COMMAND...
# Runs a build or CTest, and prints its warnings, failures and summary without its progress.
set -eu
log=$(mktemp)
trap 'rm -f "$log"' EXIT
status=0
"$@" >"$log" 2>&1 || status=$?
sed -E -e '/^\[ *[0-9]+(%|\/[0-9]+)\] /d' -e '/^(ninja: no work to do|Test project |$)/d' \
    -e '/^(Internal ctest changing|Consolidate compiler generated|Scanning dependencies) /d' \
    -e '/^ +Start +[0-9]+: /d' -e '/^ *[0-9]+\/[0-9]+ Test +#.* Passed +[0-9.]+ sec$/d' "$log"
exit $status
