#!/bin/sh
# Usage: comma_locale.sh PROGRAM
# Runs a test in a locale whose decimal point is a comma.
set -eu
LOCPATH=$(mktemp -d)
trap 'rm -rf "$LOCPATH"' EXIT
localedef -i de_DE -f UTF-8 "$LOCPATH/de_DE.UTF-8"
export LOCPATH LC_ALL=de_DE.UTF-8
[ "$(locale decimal_point)" = , ]
"$1"
