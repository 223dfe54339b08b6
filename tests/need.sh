#!/bin/sh
# scripts/need.sh, on a pretend Debian whose package manager only writes down what it is asked.
set -eu
need="$(cd "$(dirname "$0")/.." && pwd)/scripts/need.sh"
bin=$(mktemp -d)
trap 'rm -rf "$bin"' EXIT
for program in sh id tr ln; do ln -s "$(command -v $program)" "$bin/$program"; done
printf '#!/bin/sh\nexec "$@"\n' >"$bin/sudo"
cat >"$bin/apt-get" <<END
#!/bin/sh
echo "\$*" >>"$bin/log"
[ "\$1" != install ] || ln -s sh "$bin/xz"
END
chmod +x "$bin/sudo" "$bin/apt-get"

for switch in no NO off; do
    if said=$(env PATH="$bin" INSTALL=$switch sh "$need" match); then exit 1; fi
    echo "$said" | grep -q 'run: .*apt-get install .* xz-utils$'
    [ ! -e "$bin/log" ]
done

said=$(env PATH="$bin" INSTALL= sh "$need" match)
echo "$said" | grep -q 'Missing packages: xz-utils'
grep -q '^install .* xz-utils$' "$bin/log"

said=$(env PATH="$bin" INSTALL=no sh "$need" match)
[ -z "$said" ]
