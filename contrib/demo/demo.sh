#!/bin/sh
# Trace a clone, a push and a repack; explain a slow command, and cure it; then
# make the page of a day.

set -eu
. contrib/lib.sh
isolate_git
PATH=$BUILD/bin:$PATH
GIT_PAGER='cat'
GIT_AUTHOR_NAME=Demo GIT_AUTHOR_EMAIL=demo@example.invalid
GIT_COMMITTER_NAME=Demo GIT_COMMITTER_EMAIL=demo@example.invalid
export GIT_PAGER GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL

demo=$BUILD/demo
cd "$demo"
rm -rf server.git slow.git client flamegraph.svg day.html \
	clone.json push.json repack.json before.json after.json
cp -R sample.git server.git
git -C server.git repack -adbq
git -C server.git commit-graph write --reachable --changed-paths --no-progress
git -C server.git config receive.autoGC false
mkdir -p server.git/hooks
cat >server.git/hooks/pre-receive <<'EOF'
#!/bin/sh
# Refuse new files of more than a megabyte.
while read -r old new ref
do
	git rev-list --objects --no-object-names "$old..$new" |
	git cat-file --batch-check='%(objectsize)' |
	awk '$1 > 1000000 { exit 1 }' || exit
done
EOF
chmod +x server.git/hooks/pre-receive

run () {
	printf '$ %s\n' "$*"
	"$@"
}

run git trace2 record -o clone.json -- git clone -q --no-local server.git client
run git trace2 show --brief --min-share=10 clone.json

for folder in builtin Documentation t
do
	git -C client ls-files "$folder" | sed 150q | while read -r path
	do
		echo >>"client/$path"
	done
	git -C client -c maintenance.auto=false commit -q -a -m "Touch $folder"
done
git trace2 record -o push.json -- git -C client push -q origin main
git trace2 record -o repack.json -- git -C server.git repack -adfq
git trace2 flamegraph -o flamegraph.svg clone.json push.json repack.json
(cd "$top" && contrib/demo/profile.sh)

echo
run git trace2 explain profile.json

# A repository with many branches, which nobody maintains.
cp -R sample.git slow.git
git -C slow.git rev-list main |
awk '{ for (i = 1; i <= 3; i++) print "create refs/heads/topic-" NR "-" i, $1 }' |
git -C slow.git update-ref --stdin
git -C slow.git tag fix main~5
git -C slow.git pack-refs --all

ask () {
	echo "\$ git trace2 record --profile -o $1 -- git -C slow.git for-each-ref --contains fix >/dev/null"
	git trace2 record --profile -o "$1" -- git -C slow.git for-each-ref --contains fix >/dev/null
}

echo
ask before.json
run git trace2 explain before.json

echo
git trace2 explain before.json | sed -n 's/^      git /git /p' >cure.sh
sed 's/^/$ /' cure.sh
sh -e cure.sh
ask after.json
echo '$ git trace2 diff before.json after.json | grep -e cpu -e commit'
git trace2 diff before.json after.json | grep -e cpu -e commit

echo
say "Playing a day of a small server"
(cd "$top" && contrib/demo/day.sh "$demo/day.json" 1000)
run git trace2 report --format=html -o day.html day.json

cat <<EOF

The traces, also of a push and a repack, are in $demo
Open day.html, flamegraph.svg and profile.svg there in a browser. For your own commands:
    export PATH="$BUILD/bin:\$PATH"
EOF
