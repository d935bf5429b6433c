#!/bin/sh
# Serve a clone, a push through a hook and a repack, and show their traces.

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
rm -rf server.git client clone.json push.json repack.json flamegraph.svg
cp -R sample.git server.git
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

trace () {
	name=$1
	shift
	printf '\n$ git trace2 record -o %s.json -- %s\n' "$name" "$*"
	git trace2 record -o "$name.json" -- "$@"
	printf '$ git trace2 show %s.json\n' "$name"
	git trace2 show "$name.json"
}

trace clone git clone -q "file://$demo/server.git" client

for folder in builtin Documentation t
do
	git -C client ls-files "$folder" | sed 150q | while read -r path
	do
		echo >>"client/$path"
	done
	git -C client -c maintenance.auto=false commit -q -a -m "Touch $folder"
done
git -C server.git config receive.autoGC false
trace push git -C client push -q origin main

trace repack git -C server.git repack -adfq

git trace2 flamegraph -o flamegraph.svg clone.json push.json repack.json
echo
(cd "$top" && contrib/demo/profile.sh)

cat <<EOF

The flame graph of all three is $demo/flamegraph.svg
Open it in a browser: click to zoom, press / to search.

To do the same in a repository of your own:

    export PATH="$BUILD/bin:\$PATH"
    git trace2 record -o /tmp/trace.json -- git gc
    git trace2 show /tmp/trace.json
    git trace2 flamegraph -o /tmp/trace.svg /tmp/trace.json
EOF
