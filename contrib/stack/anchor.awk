# usage: awk -f anchor.awk <diff>
#
# Where a hunk fits in several places, "git apply" takes the one nearest to its
# line number, and after enough drift that is in the wrong function. Give each
# hunk the number of the nearest fit below the function that its header names,
# in the index of the repository at hand.

function load(command) {
	command = "git cat-file blob ':" path "' 2>/dev/null"
	for (nr = 0; (command | getline file[nr + 1]) > 0; nr++)
		;
	close(command)
	growth = 0
}

function fits(at, i) {
	for (i = 0; i < nr_old; i++)
		if (at + i > nr || file[at + i] "" != old[i])
			return 0
	return 1
}

function flush(at, best, within) {
	if (!header)
		return
	for (at = 1; at <= nr && name != ""; at++) {
		if (within && fits(at) && (!best || (at - stated) ^ 2 < (best - stated) ^ 2))
			best = at
		# Git's own rule for what starts a function.
		if (file[at] ~ /^[A-Za-z_$]/)
			within = index(file[at], name) == 1
	}
	if (best)
		sub(/ \+[0-9]+/, " +" (best + growth), header)
	printf "%s\n%s", header, body
	growth += nr_new - nr_old
	header = ""
}

/^diff --git / {
	flush()
	if (path != substr($3, 3)) {
		path = substr($3, 3)
		load()
	}
}

/^@@ / {
	flush()
	header = name = $0
	sub(/^@@ [^@]*@@ ?/, "", name)
	stated = int(substr($2, 2))
	body = ""
	nr_old = nr_new = 0
	next
}

!header { print; next }
/^[- ]/ { old[nr_old++] = substr($0, 2) }
/^[+ ]/ { nr_new++ }
{ body = body $0 "\n" }

END { flush() }
