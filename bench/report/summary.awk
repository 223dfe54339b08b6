# Holds the results to each line of the file that `targets_file` names, and prints that as a table.
END {
    if (!items["groups"]) exit 1
    while ((getline <targets_file) > 0) {
        if (/^#/) continue
        title[++targets] = $1
        least[targets] = $2 + 0
        for (r = 1; r <= runs; r++) measured[targets, r] = judge(r, $3, $4, $5, $6)
        if (!(targets in against)) unmeasured[targets] = ++unmeasured_count
    }

    new_row()
    put("summary")
    put("peer")
    put("target")
    for (r = 1; r <= runs; r++) put(compiler[r])
    for (t = 1; t <= targets; t++) {
        if (t in unmeasured) continue
        new_row()
        put(title[t])
        put(against[t])
        put(times(least[t]))
        for (r = 1; r <= runs; r++)
            put(((t, r) in culprit ? "(" culprit[t, r] ") " : "") verdict(t, r))
    }
    print_table(2)
    if (unmeasured_count) print "\nNot measured: " unmeasured_count " of " targets " lines."
}

function is_missed(target, run) {
    return measured[target, run] < least[target]
}

# A miss never rounds up to its target.
function figure(target, run,    ratio) {
    ratio = measured[target, run]
    if (ratio && is_missed(target, run) && times(ratio) == times(least[target]))
        return sprintf("%.3fx", int(ratio * 1000) / 1000)
    return times(ratio)
}

function verdict(target, run) {
    if (!measured[target, run] || !least[target]) return figure(target, run) "       "
    return figure(target, run) (is_missed(target, run) ? " missed" : "    met")
}

function judge(run, kind, groups, operations, peers,    g, o, group, operation, ratio, weight,
               sum, weights, worst) {
    for (g = 1; g <= items["groups"]; g++) {
        group = item["groups", g]
        for (o = 1; group ~ groups && o <= items["operations", group]; o++) {
            operation = item["operations", group, o]
            ratio = operation ~ operations ? beside_best_peer(run, group, operation, peers) : 0
            if (!ratio) continue
            weight = points[run, group, operation, "firkin", "all"]
            sum += weight * log(ratio)
            weights += weight
            if (kind != "worst" || (worst && ratio >= worst)) continue
            worst = ratio
            culprit[targets, run] = (groups ~ /[|]/ ? group " " : "") operation
        }
    }
    return kind == "worst" ? worst + 0 : weights ? exp(sum / weights) : 0
}

function beside_best_peer(run, group, operation, peers,    p, peer, ratio, lowest) {
    for (p = 1; p <= items["peers", group]; p++) {
        peer = item["peers", group, p]
        ratio = peer ~ peers ? mean(run, group, operation, peer, "all") : 0
        if (!ratio || (lowest && ratio >= lowest)) continue
        lowest = ratio
        against[targets] = peer
    }
    return lowest + 0
}
