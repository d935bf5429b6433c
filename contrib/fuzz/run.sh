#!/bin/sh
# usage: run.sh <seconds>
#
# Fuzz the reader, starting from the test fixtures. Only our code and what it
# leans on most is instrumented; the rest comes from the ordinary build.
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
cat trace2/read/*.c | grep -o '"[a-z_]\{1,15\}"' | sort -u |
sed 's/.*/"\\&"/; s/""$/\\""/' >"$out/words"

(
	cd "$source"
	clang -g -O1 -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION \
		-I. -DSHA1_DC -DNO_OPENSSL -DNO_GETTEXT -DNO_STRLCPY \
		-o "$out/fuzz-trace2-read" oss-fuzz/fuzz-trace2-read.c \
		trace2/read/*.c trace2/tr2_secret*.c trace2/tr2_token.c mem-pool.c \
		trace2/analyze/*.c trace2/export/*.c trace2/view/*.c \
		libgit.a -lz -lpcre2-8 -lpthread
)
cd "$out"
exec ./fuzz-trace2-read -max_total_time="$1" -max_len=8192 -timeout=25 \
	-dict=words -close_fd_mask=2 -print_final_stats=1 corpus
