# A table for each group, with columns for each compiler. With `rows` set to "sizes" it has a row
# for each size too.
END {
    if (!items["groups"]) {
        print "There are no results." >"/dev/stderr"
        exit 1
    }
    for (r = 1; r <= runs; r++) print "- " compiler[r] ": " conditions[r]
    for (p = 1; p <= items["peers"]; p++) all_peers = all_peers (p > 1 ? ", " : "") item["peers", p]
    print "- Peers: " all_peers
    print "\nA ratio is the peer's cost over Firkin's, so above 1 Firkin is better. Sizes are small"
    print "below 15,000 and large from 250,000."
    for (g = 1; g <= items["groups"]; g++) print_group(item["groups", g])
    for (g = 1; g <= items["overviews"]; g++) print_group(item["overviews", g])
    for (r = 1; r <= runs; r++)
        if (r in notes) printf "\nWith %s:\n%s", compiler[r], notes[r]
}

function print_group(group,    operations, has_bands, r, p, o, s, peer, operation, sizes, name) {
    operations = "operations" SUBSEP group
    for (r = 1; r <= runs; r++)
        for (o = 1; o <= items[operations]; o++)
            if (bands(r, group, item[operations, o], "firkin") ~ /[0-9] .*[0-9]/) has_bands = 1

    new_row()
    put(group)
    put("peer")
    for (r = 1; r <= runs; r++) {
        name = compiler[r]
        sub(/ .*/, "", name)
        put(name " " unit[group])
        put(name)
        if (has_bands) put("small / medium / large")
    }
    for (p = 1; p <= items["peers", group]; p++) {
        peer = item["peers", group, p]
        for (o = 1; o <= items[operations]; o++) {
            operation = item[operations, o]
            sizes = "sizes" SUBSEP group SUBSEP operation
            for (s = 1; rows == "sizes" && s <= items[sizes]; s++)
                put_row(group, operation, peer, item[sizes, s], has_bands)
            put_row(group, operation, peer, "all", has_bands)
        }
        if (items[operations] > 1) put_row(group, "geometric mean", peer, "all", has_bands)
    }
    print_table(2)
}

function put_row(group, operation, peer, part, has_bands,    r, cost) {
    new_row()
    put(part == "all" ? operation : operation " at " part)
    put(peer)
    for (r = 1; r <= runs; r++) {
        cost = mean(r, group, operation, "firkin", part)
        put(cost ? sprintf(cost < 1000 ? "%.2f" : "%.0f", cost) : "")
        put(times(mean(r, group, operation, peer, part)))
        if (has_bands) put(part == "all" ? bands(r, group, operation, peer) : "")
    }
}

function bands(run, group, operation, contender,    names, b, value, text) {
    split("small medium large", names, " ")
    for (b = 1; b <= 3; b++) {
        value = mean(run, group, operation, contender, names[b])
        text = text (b > 1 ? " / " : "") (value ? sprintf("%.2f", value) : "   -")
    }
    return text
}
