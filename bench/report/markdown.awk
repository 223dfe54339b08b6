# Prints a table with its columns lined up. The first `text_columns` are flush left.
function put(text) {
    cell[table_rows, ++table_columns] = text
    if (length(text) > width[table_columns]) width[table_columns] = length(text)
}

function new_row() {
    table_rows++
    table_columns = 0
}

function print_table(text_columns,    row, column, line, rule, dashes) {
    print ""
    for (row = 1; row <= table_rows; row++) {
        line = rule = "|"
        for (column = 1; column <= table_columns; column++) {
            line = line sprintf(" %" (column <= text_columns ? "-" : "") width[column] "s |",
                                cell[row, column])
            dashes = sprintf(" %" width[column] "s", "")
            gsub(/ /, "-", dashes)
            rule = rule dashes (column <= text_columns ? "-|" : ":|")
        }
        print line
        if (row == 1) print rule
    }
    table_rows = 0
    split("", width)
}
