#!/bin/sh
# Usage: match.sh SERVER CLIENT STRANGER
# The example's server and two clients play a match on loopback, after it has refused a stranger.
set -eu
server=$1 client=$2 stranger=$3
work=$(mktemp -d)
trap 'cat "$work"/*.pid 2>/dev/null | xargs kill 2>/dev/null || :; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
cd "$work"

fail() {
    echo "$1"
    grep -v -e '^tick ' -e '^time ' ./*.log
    exit 1
}

# Usage: start NAME COMMAND...
# The limit is only there to end a hang.
start() {
    log=$1.log pid=$1.pid
    shift
    : >"$log"
    timeout 120 "$@" >>"$log" 2>&1 &
    echo $! >"$pid"
}

# Usage: finish NAME STATUS
finish() {
    status=0
    wait "$(cat "$1.pid")" || status=$?
    rm "$1.pid"
    [ $status = "$2" ] || fail "$1 ended with status $status"
}

# Usage: says NAME PATTERN
says() {
    grep -q -e "$2" "$1.log" || fail "$1 did not say /$2/"
}

# Usage: rejects PATTERN COMMAND...
rejects() {
    pattern=$1
    shift
    start mistake "$@"
    finish mistake 1
    says mistake "$pattern"
}

rejects '^usage: ' "$server" --colour
rejects '--port needs a value' "$server" --port
rejects 'from 1 to 8, not "9"' "$server" --players 9
rejects 'from 1 to 65535, not "80x"' "$client" --port 80x
rejects '"1.2.3.x" is no IPv4 address' "$client" --address 1.2.3.x

start server "$server" --port 0 --trace
until grep -q '^listening' server.log; do
    kill -0 "$(cat server.pid)" || fail "the server never listened"
    sleep 0.05
done
port=$(sed -n 's/^listening on 127\.0\.0\.1 port //p' server.log)
rejects "cannot listen on 127.0.0.1 port $port" "$server" --port "$port"
rejects '^refused: the component "position" differs' "$stranger" --port "$port"

start near "$client" --port "$port" --lag 3 --trace
start far "$client" --port "$port" --lag 9 --trace
for name in near far server; do finish $name 0; done
says server '^refused a client: the component "position" differs'

# Every drawn position is on the line between two that the server had, at the share that its time
# gives, and some are at neither end.
interpolates() {
    awk '
        function is_off(a, b) { return a - b > 0.05 || b - a > 0.05 }
        $1 == "tick" { x[$5, $2] = $7; y[$5, $2] = $8 }
        $1 == "time" {
            time = $2; from = $5 SUBSEP $11; to = $5 SUBSEP $12
            share = $11 == $12 ? 0 : (time - $11) / ($12 - $11)
            if (!(from in x) || !(to in x) || share < 0 || share > 1 ||
                is_off($7, x[from] + share * (x[to] - x[from])) ||
                is_off($8, y[from] + share * (y[to] - y[from]))) { print; wrong++ }
            between += is_off($7, x[from]) && is_off($7, x[to])
            between += is_off($8, y[from]) && is_off($8, y[to])
        }
        END { exit wrong || !between }' server.log "$1.log"
}

grep ' ends at ' server.log | sort >positions
[ "$(grep -c . positions)" = 2 ] || fail "the match did not have two players"
owners=
for name in near far; do
    grep ' ends at ' $name.log | sort | cmp -s - positions || fail "$name has other positions"

    # Each of the three gusts takes a correction, and nothing else does. No input is applied before
    # its lag is over, so each is replayed in at least that many frames.
    says $name '^predicted 120 inputs, replayed [0-9]* and was corrected 3 times$'
    case $name in near) lag=3 ;; *) lag=9 ;; esac
    replays=$(sed -n 's/.* replayed \([0-9]*\) .*/\1/p' $name.log)
    [ "$replays" -ge $((120 * lag)) ] || fail "$name replayed too little"

    interpolates $name || fail "$name did not interpolate"

    # Its hero is the one that it does not interpolate. It has seen that satchel, and no other.
    other=$(awk '$1 == "time" { print $5 }' $name.log | sort -u)
    own=$((3 - other))
    owners=$owners$own
    treasures="${own}030 ${own}060 ${own}090 ${own}120"
    says server "^player $own holds $treasures\$"
    [ "$(grep ' holds' $name.log)" = "player $own holds $treasures" ] ||
        fail "$name ends with the wrong satchels"
    [ "$(sed -n 's/.* finds //p' $name.log | xargs)" = "$treasures" ] ||
        fail "$name has seen the wrong treasures"
done
[ "$owners" = 12 ] || [ "$owners" = 21 ] || fail "both clients had one hero"
