#!/bin/sh
# usage: run.sh <seconds>
#
# Fuzz the reader, starting from the test fixtures and from fresh traces. Only
# our code and what it leans on most is instrumented; the rest comes from the
# ordinary build.
# The corpus, and any input that fails, are kept in build/fuzz.

set -eu
. contrib/lib.sh

source=$BUILD/git
out=$BUILD/fuzz
mkdir -p "$out/corpus"

for fixture in t/t0240/*.event t/t0240/*.tree
do
	split -l 25 "$fixture" "$out/corpus/${fixture##*/}."
done
gzip <t/t0240/torn-line.event >"$out/corpus/gzip"
iconv -f UTF-8 -t UTF-16 <t/t0240/torn-line.event >"$out/corpus/utf-16"

# What this Git writes has all the keys that records have today.
rm -rf "$out/fresh" && mkdir "$out/fresh"
(
	cd "$out/fresh"
	export PATH="$source/bin-wrappers:$PATH" HOME="$PWD" GIT_CONFIG_NOSYSTEM=1
	git init -q origin
	git -C origin -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty
	CORRELATION_ID=request-1 tracestate=a=b \
	traceparent=00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01 \
	GIT_TRACE2_TREE=$PWD/tree GIT_TRACE2_TREE_PROFILE=1000 GIT_TRACE2_PERF=$PWD/perf \
	GIT_TRACE2=$PWD/normal GIT_TRACE=$PWD/plain GIT_TRACE_PERFORMANCE=$PWD/plain \
	GIT_TRACE_PACKET=$PWD/plain \
	GIT_TRACE2_CONFIG_PARAMS='*' git clone -q "file://$PWD/origin" clone
	git trace2 export --format=tree perf >kept
	for records in tree kept
	do
		split -l 1 $records "$out/corpus/$records."
	done
	tr -s ' ' <perf | split -l 40 - "$out/corpus/perf."
	sed 's/^[^|]*| //' perf | tr -s ' ' | split -l 60 - "$out/corpus/brief."
	grep region_leave perf | tr -s ' ' | split -l 60 - "$out/corpus/leaves."
	cut -d'|' -f4,6- perf | tr -s ' ' | split -l 60 - "$out/corpus/columns."
	tr -s ' ' <normal | split -l 60 - "$out/corpus/normal."
	cut -c51- normal | split -l 60 - "$out/corpus/brief-normal."
	tr -s ' ' <plain | split -l 30 - "$out/corpus/plain."
	sed 20q perf | fold -s -w 72 | sed 's/^/> /' >"$out/corpus/mail"
	{ sed 1q tree && sed 5q perf; } |
	sed 's/["\]/\\&/g; s/.*/{"log":"&\\n"}/' >"$out/corpus/in-strings"
	sed 's/.*/{"entries":[{"payload":&}]}/; q' tree >"$out/corpus/in-objects"
)

# Only a slow command has these.
{
	printf '{"tree":1,"sid":"a","pid":1,"argv":["git","diff"],"cmd":"diff","t":[1,0,900000],'
	printf '"exit":0,"ru":[900000,0,0,0,0,0,0,0,0],'
	printf '"settings":{"diff.renamelimit":"0","filter.*.clean":"(set)"},'
	printf '"profile":{"period":100000,"functions":["main","diffcore_rename","inflate"],'
	printf '"calls":[[0,0,0],[1,1,4],[2,2,5]],"subjects":[[2,"path","a/b.c",3],'
	printf '[2,"folder","a/",1],[3,"ref","refs/pull/1",2],[3,"object","ab12",3]]}}\n'
} >"$out/corpus/subjects"

sed 's/Z-H/-H/g; s/"main"/"pool_1"/; s/Z"/0+02:00"/' t/t0240/die-child-outlives.event \
	>"$out/corpus/tool"

# Like requests with all sorts of changes between them, for "diff --brief".
cat >"$out/streams" <<\EOF
request=listing repos=3 user=u users=2 rate=40 refs=10 graph=yes packs=1
request=listing repos=3 user=u rate=20 refs=9000 graph=no packs=90 cpu=300 version=3
cmd=receive-pack request=push repos=2 agent=a rate=20 hook=500 core=50 fail=0.3
EOF
awk -f t/t0279/server.awk seed=1 minutes=120 "$out/streams" |
sed 's/\([0-9][0-9]\)000000,0,/\10000\1,0,/' | split -l 12 - "$out/corpus/changes."

# An input with a line of Gitaly's is both the trace and the server's log.
(
	. t/lib-trace2-server-log.sh
	cd "$out/corpus"
	{
		served 1 id upload-pack 1010 500 '"live":1'
		within_rpc id Clone 1000 1020 '"path":"git","pid":1'
		rpc id PackObjectsHook 1100 300 '"pack_objects_cache.hit":"true"'
		rpc id Clone 1000 600 '"trace.traceid":"ab","trace.spanid":"c"'
	} >server-log.clone
	{
		served 1 id log 1010 50
		rpc id One 1000 70 '"command.count":1,"remote_ip":"[::1]:2"'
		rpc id Two 1000 900 | sed 's/"/\\"/g; s/.*/{"log":"&"}/'
	} >server-log.several
	"$source/bin-wrappers/git" trace2 export --format=tree \
		--server-log=server-log.clone server-log.clone >server-log.kept
)

cat trace2/read/*.c trace2/tr2_tree_keys.h trace2/tr2_tree_format.h |
grep -o '"[a-z_]\{1,15\}"' | sort -u |
sed 's/.*/"\\&"/; s/""$/\\""/' >"$out/words"
grep -ho '"[a-z_]\{1,15\}:\{0,1\}"' trace2/read/perf_*.c | sort -u >>"$out/words"
grep -ho '"[A-Za-z_.@/]\{2,40\}"' trace2/read/server_*.c | sort -u >>"$out/words"

(
	cd "$source"
	clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION \
		-I. -DSHA1_DC -DNO_OPENSSL -DNO_GETTEXT -DNO_STRLCPY \
		-o "$out/fuzz-trace2-read" oss-fuzz/fuzz-trace2-read.c \
		trace2/read/*.c trace2/tr2_secret*.c trace2/tr2_token.c mem-pool.c \
		trace2/analyze/*.c trace2/analyze/*/*.c trace2/export/*.c trace2/view/*.c \
		libgit.a -lz -lpcre2-8 -lpthread
)
cd "$out"
exec ./fuzz-trace2-read -max_total_time="$1" -max_len=8192 -timeout=25 \
	-dict=words -close_fd_mask=2 -print_final_stats=1 corpus
