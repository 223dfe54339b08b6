#!/bin/sh
# Usage: alone.sh C_COMPILER
# table.h and table.c build away from the rest of Firkin, without a word from the compiler.
set -eu
compiler=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
compat=$(dirname "$0")/../../compat
cp "$compat/table.h" "$compat/table.c" "$work"
cd "$work"

cat >t.c <<'END'
#include "table.h"

int main(void) {
    Table *table = table_new(sizeof(int), 0);
    if (!table) return 1;
    int value = 7;
    int first = table_insert(table, &value);
    int second = table_insert(table, table_get(table, first));
    table_delete(table, first);
    int *kept = table_get(table, second);
    int right = kept && *kept == 7 && !table_get(table, first) && table_size(table) == 1;
    table_free(table);
    return !right;
}
END

if ! "$compiler" -o t t.c table.c -Wall -Wextra >said 2>&1 || [ -s said ]; then
    echo "$compiler did not build the table silently:" >&2
    cat said >&2
    exit 1
fi
./t
