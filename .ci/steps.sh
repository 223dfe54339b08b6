# shellcheck shell=bash
# Runs the steps of a CI script, and ends with a table of their times.
export CMAKE_GENERATOR=Ninja CMAKE_FLAGS=-DFIRKIN_WERROR=ON
timings=()

step() {
    local start=$SECONDS outcome=
    echo "== $*"
    "$@" || outcome=' FAILED'
    timings+=("$(printf '%5d s  %s%s' $((SECONDS - start)) "$*" "$outcome")")
    [ -z "$outcome" ] || exit 1
}

trap 'printf "%s\n" "== Times" "${timings[@]}" && printf "%5d s  in all\n" $SECONDS' EXIT
