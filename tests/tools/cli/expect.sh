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
    ${runner:-} "$firkin" "$@" >output 2>&1 || status=$?
    [ $status = "$wanted" ] && grep -q -e "$pattern" output && return
    echo "firkin $*: wanted status $wanted and /$pattern/, got $status: $(cat output)"
    exit 1
}

# Each system has its own decoder. A static program of glibc has none, so no suite in C tries it.
check_encodings() {
    # Either with the mark or without, a rocket lies across the end of the first chunk that is read.
    awk 'BEGIN {
        printf "# "
        for (i = 0; i < 5000; i++) printf "🚀"
        print "\ntick,entity,größe"
        for (e = 0; e < 300; e++) print "0," e ",🚀é" e
    }' >text.csv
    expect 0 '  größe' replay text.csv
    mv output in_utf8
    for encoding in UTF-16LE UTF-16BE; do
        for mark in '' '\357\273\277'; do
            # shellcheck disable=SC2059 # The mark is in escapes.
            printf "$mark" | cat - text.csv | iconv -f UTF-8 -t $encoding >utf16.csv
            expect 0 . replay utf16.csv
            cmp in_utf8 output
        done
        sed 's/^0,/1,/' text.csv | iconv -f UTF-8 -t $encoding >later.csv
        head -c 2 utf16.csv | cat utf16.csv - later.csv | expect 0 '^rows: 600' replay -
    done

    gzip <text.csv >packed
    iconv -f UTF-8 -t UTF-32 text.csv >utf32.csv
    head -c 51 utf16.csv >odd.csv
    printf '\377\376a\0\0\334' >half.csv
    { cat text.csv && printf '\0\0\0'; } >padded.csv
    for name in packed utf32.csv odd.csv half.csv padded.csv; do
        expect 2 "^firkin: $name is not text in UTF-8 or UTF-16; if it is compressed" replay $name
    done
}
