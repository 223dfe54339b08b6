#!/bin/sh
# Usage: [ROWS=sizes] [CHART=FILE.svg] report.sh [RESULTS]...
# Prints the results of firkin_bench, from files or the standard input, as Markdown tables and a
# summary. Each run in them gets its own columns.
set -eu
parts=$(dirname "$0")/report

LC_ALL=C awk -v rows="${ROWS:-}" -v chart="${CHART:-}" -v targets_file="$parts/targets.tsv" \
    -f "$parts/results.awk" -f "$parts/markdown.awk" -f "$parts/tables.awk" \
    -f "$parts/summary.awk" -f "$parts/chart.awk" "$@"
