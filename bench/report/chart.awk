# Draws the summary into the SVG file that `chart` names, if it names one. Bars start at 1 on a
# logarithmic axis, so a loss is as long as the same win. The chart brings its own background, to
# be readable on any page.
END {
    if (chart == "") exit
    chart_width = 900
    left = 390
    right = chart_width - 100
    top = 78
    bar = 13
    pitch = bar * runs + 10
    lowest = 0.5
    highest = 2
    for (t = 1; t <= targets; t++) {
        if (t in unmeasured) continue
        widen_axis(least[t])
        for (r = 1; r <= runs; r++) widen_axis(measured[t, r])
    }
    bottom = top + pitch * (targets - unmeasured_count)

    printf "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d'",
           chart_width, bottom + 30, chart_width, bottom + 30 >chart
    print " font-family='sans-serif' font-size='12' role='img'>" >chart
    print "<title>Firkin beside its peers</title>" >chart
    box(0, 0, chart_width, bottom + 30, "#ffffff")
    draw_legend()
    for (tick = lowest; tick <= highest; tick *= 2) {
        box(x_of(tick) - 0.5, top - 4, 1, bottom - top + 4, "#d0d7de")
        # On a long axis there is room only for the powers of four.
        if (x_of(2) - x_of(1) < 45 && sprintf("%.0f", log(tick) / log(2)) % 2) continue
        label(x_of(tick), top - 9, "middle", tick "x")
        label(x_of(tick), bottom + 16, "middle", tick "x")
    }
    y = top
    for (t = 1; t <= targets; t++) {
        if (t in unmeasured) continue
        draw_target(t, y)
        y += pitch
    }
    box(x_of(1) - 0.5, top - 4, 1, bottom - top + 4, "#1f2328")
    print "</svg>" >chart
}

function widen_axis(ratio) {
    while (ratio && ratio < lowest) lowest /= 2
    while (ratio > highest) highest *= 2
}

function x_of(ratio) {
    return left + (right - left) * log(ratio / lowest) / log(highest / lowest)
}

function draw_legend(    r, order) {
    for (r = 1; r <= runs; r++) order = order (r > 1 ? ", then " : "") compiler[r]
    label(12, 20, "start", "The peer's time or bytes over Firkin's: right of 1x, Firkin is better. " \
          "Bars: " order ".")
    box(12, 32, 12, 12, "#2f7ed8")
    label(30, 42, "start", "target met")
    box(112, 32, 12, 12, "#e8710a")
    label(130, 42, "start", "target missed")
    box(232, 32, 12, 12, "#8c959f")
    label(250, 42, "start", "no target")
    box(330, 30, 3, 16, "#1f2328")
    label(340, 42, "start", "target")
}

function draw_target(target, y,    r, from, to, colour) {
    label(12, y + pitch / 2 + 3, "start", title[target])
    label(left - 10, y + pitch / 2 + 3, "end", against[target])
    for (r = 1; r <= runs; r++) {
        if (!measured[target, r]) continue
        from = x_of(measured[target, r] < 1 ? measured[target, r] : 1)
        to = x_of(measured[target, r] < 1 ? 1 : measured[target, r])
        colour = !least[target] ? "#8c959f" : is_missed(target, r) ? "#e8710a" : "#2f7ed8"
        box(from, y + 4 + bar * (r - 1), to - from, bar - 2, colour)
        label(right + 10, y + 1 + bar * r, "start",
              figure(target, r) (is_missed(target, r) ? " missed" : ""))
    }
    if (least[target]) box(x_of(least[target]) - 1.5, y + 1, 3, pitch - 4, "#1f2328")
}

function box(x, y, box_width, height, colour) {
    printf "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' fill='%s'/>\n",
           x, y, box_width, height, colour >chart
}

function label(x, y, anchor, text) {
    gsub(/&/, "\\&amp;", text)
    gsub(/</, "\\&lt;", text)
    gsub(/>/, "\\&gt;", text)
    printf "<text x='%.1f' y='%.1f' text-anchor='%s' fill='#1f2328'>%s</text>\n",
           x, y, anchor, text >chart
}
