# shellcheck shell=sh
# Sourced by the tests of the command, whose path is their first argument.
firkin=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" || exit
export TMPDIR="$work"

# Usage: expect STATUS PATTERN ARGUMENT...
expect() {
    wanted=$1 pattern=$2 status=0
    shift 2
    "$firkin" "$@" >output 2>&1 || status=$?
    [ $status = "$wanted" ] && grep -q -e "$pattern" output && return
    echo "firkin $*: wanted status $wanted and /$pattern/, got $status: $(cat output)"
    exit 1
}
