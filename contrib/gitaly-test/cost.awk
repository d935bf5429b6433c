# usage: perf script -F comm,pid,ip,sym,dso | awk -v collector=<pid> -f cost.awk
#
# Print how many samples tracing takes. In Git, those are the samples with a
# function of Trace2 on their stack, or in the kernel's work for the profiler's
# timer. That misses what tracing does to the caches of the processor.

BEGIN {
	RS = ""
	FS = "\n"
}

{
	all++
	pid = $1
	sub(/ +$/, "", pid)
	sub(/.* /, "", pid)
}

pid == collector {
	in_collector++
	next
}

# A sample that is taken while Git is being loaded has no frame of Git's.
$1 ~ /^ *(gitaly-)?git[- ]/ || /\/gitaly-git-[^\/]*\)/ {
	in_git++
	if (/ (tr2|trace2_)|cpu_timer|restore_rt/)
		in_trace2++
}

function row(name, samples) {
	printf "%-32s %8d %7.2f%%\n", name, samples, 100 * samples / all
}

END {
	if (!in_trace2 || !in_collector) {
		print "error: perf has no samples of Trace2 or of the collector" >"/dev/stderr"
		exit 1
	}
	row("Gitaly, its children, collector", all)
	row("Git", in_git)
	row("Trace2 inside Git", in_trace2)
	row("The collector", in_collector)
	row("Tracing in all", in_trace2 + in_collector)
}
