# Reads what firkin_bench prints. A line of two fields starts a run: its compiler and conditions.
# One of six is a result: group, operation, size, contender, cost and unit, with Firkin's first.
# Any other is a note.
BEGIN { FS = "\t" }

NF == 2 {
    compiler[++runs] = $1
    conditions[runs] = $2
    next
}

NF != 6 {
    notes[runs] = notes[runs] $0 "\n"
    next
}

$4 == "firkin" {
    own = $5
    unit[$1] = $6
    remember("groups", $1)
    remember("operations" SUBSEP $1, $2)
    remember("sizes" SUBSEP $1 SUBSEP $2, $3)
    count(runs SUBSEP $1 SUBSEP $2 SUBSEP "firkin", $3, own)
    next
}

{
    remember("peers", $4)
    remember("peers" SUBSEP $1, $4)
    count(runs SUBSEP $1 SUBSEP $2 SUBSEP $4, $3, $5 / own)
    count(runs SUBSEP $1 SUBSEP "geometric mean" SUBSEP $4, $3, $5 / own)
    if ($1 ~ /^(map|set) u/) count_among_integer_tables()
}

function count_among_integer_tables(    all) {
    all = "maps and sets of integers"
    unit[all] = $6
    remember("overviews", all)
    remember("operations" SUBSEP all, $2)
    remember("peers" SUBSEP all, $4)
    count(runs SUBSEP all SUBSEP $2 SUBSEP "firkin", $3, own)
    count(runs SUBSEP all SUBSEP $2 SUBSEP $4, $3, $5 / own)
    count(runs SUBSEP all SUBSEP "geometric mean" SUBSEP $4, $3, $5 / own)
}

# Keeps the distinct values of a list in the order in which they came.
function remember(list, value) {
    if (!((list, value) in seen)) item[list, ++items[list]] = value
    seen[list, value] = 1
}

function count(row, size, value) {
    add(row SUBSEP "all", value)
    add(row SUBSEP size, value)
    add(row SUBSEP (size < 15000 ? "small" : size < 250000 ? "medium" : "large"), value)
}

function add(key, value) {
    logs[key] += log(value)
    points[key]++
}

# The geometric mean of Firkin's costs or of a peer's ratios, or 0 if there are none. `part` is
# "all", a band or a size.
function mean(run, group, operation, contender, part,    key) {
    key = run SUBSEP group SUBSEP operation SUBSEP contender SUBSEP part
    return key in points ? exp(logs[key] / points[key]) : 0
}

function times(ratio) {
    return ratio ? sprintf("%.2fx", ratio) : "-"
}
