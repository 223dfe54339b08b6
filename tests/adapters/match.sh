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
    grep -v -e '^tick ' -e '^drawn ' ./*.log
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

# Usage: awaits NAME PATTERN
awaits() {
    until grep -q -e "$2" "$1.log"; do
        kill -0 "$(cat "$1.pid")" || says "$1" "$2"
        sleep 0.05
    done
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
rejects 'at most 127 bytes' "$client" --say "$(printf %0128d 0)"

start server "$server" --port 0 --trace
awaits server '^listening'
port=$(sed -n 's/^listening on 127\.0\.0\.1 port //p' server.log)
rejects "cannot listen on 127.0.0.1 port $port" "$server" --port "$port"
rejects '^refused: the component "body" differs' "$stranger" --port "$port"

start Ann "$client" --port "$port" --name Ann --say 'Hello from Ann' --seconds 5 --trace
awaits Ann '^joined as player 1$'
start Bob "$client" --port "$port" --name Bob --say 'Hello from Bob' --seconds 4 --trace
rejects '^refused: that name is taken$' "$client" --port "$port" --name Ann
for name in Ann Bob server; do finish $name 0; done
says server '^refused a client: the component "body" differs'
says server '^refused a client: that name is taken$'
says server '^player 1 has left$'
says server '^player 2 has left$'
says Ann '^<Ann> Hello from Ann$'
says Ann '^<Bob> Hello from Bob$'
says Bob '^<Bob> Hello from Bob$'

# The lines are like `tick 9: bot 1 at 64.00 80.50, health 100, 40 bolts`.
# shellcheck disable=SC2016 # It is awk's.
ships='
    function is_off(a, b, by) { return a - b > by || b - a > by }
    !/^(tick|drawn) / { next }
    {
        split($0, part, /: | at |, /); split(part[3], place, " ")
        time = $2 + 0; name = part[2]; x = place[1]; y = place[2]; rest = part[4] "," part[5]
    }
    FILENAME == "server.log" { X[name, time] = x; Y[name, time] = y; REST[name, time] = rest; next }'

# What arrived is what the server had in that tick: of its own ship all, of a friend the health too,
# and of an enemy only the place. Red has the odd numbers.
agrees() {
    awk -v own="$1" -v team="$2" "$ships"'
        $1 == "tick" {
            number = name == "Ann" ? 1 : name == "Bob" ? 2 : substr(name, 5)
            due = REST[name, time]
            if (name != own) sub(/,.*/, ",", due)
            if (number % 2 != team) due = ","
            if (!((name, time) in X) || is_off(x, X[name, time], 0.05) ||
                is_off(y, Y[name, time], 0.05) || rest != due) { print; wrong++ }
            seen[name == own]++
        }
        END { exit wrong || !seen[0] || !seen[1] }' server.log "$1.log"
}

# The others are drawn on the line between two of the server's ticks, at the share that the time
# gives, and some at neither end. A busy machine or a respawn may spoil a few.
interpolates() {
    awk -v own="$1" "$ships"'
        $1 == "tick" { newest = time }
        $1 == "drawn" && name != own && time < newest {
            from = name SUBSEP int(time); to = name SUBSEP int(time) + 1; share = time - int(time)
            if (!(from in X) || !(to in X)) next
            is_wrong = is_off(x, X[from] + share * (X[to] - X[from]), 0.1) ||
                       is_off(y, Y[from] + share * (Y[to] - Y[from]), 0.1)
            wrong += is_wrong
            between += !is_wrong && is_off(x, X[from], 0.2) && is_off(x, X[to], 0.2)
            all++
        }
        END { print wrong " of " all " are off"; exit wrong > all / 10 || !between }' server.log "$1.log"
}

agrees Ann 1 || fail "Ann has other ships than the server"
agrees Bob 0 || fail "Bob has other ships than the server"
for name in Ann Bob; do
    interpolates $name || fail "$name did not interpolate"
    awk '$1 == "predicted" { is_fine = $2 >= 240 && $7 < $2 / 2 } END { exit !is_fine }' $name.log ||
        fail "$name did not predict"
done
