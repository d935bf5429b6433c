# usage: awk -v list=<path> -v files="<path>..." -f register.awk <list>
#
# Enter new sources and tests, in sorted order, into one of the lists of
# Git's two build systems. As diffs these lines would conflict whenever two
# patches are reordered or upstream adds a neighbour.

function add(group, entry) {
	nr_new++
	new_group[nr_new] = group
	new_entry[nr_new] = entry
}

function plan(path, stem) {
	stem = path
	sub(/\.[a-z]+$/, "", stem)
	if (path ~ /^trace2\/.*\.c$/) {
		if (list == "Makefile")
			add("^LIB_OBJS [+]= trace2/", "LIB_OBJS += " stem ".o")
		if (list == "meson.build")
			add("^ *'trace2/", "'" path "',")
	} else if (list == "Makefile" && path ~ /^t\/unit-tests\/u-.*\.c$/) {
		sub(/.*\//, "", stem)
		add("^CLAR_TEST_SUITES [+]= u-", "CLAR_TEST_SUITES += " stem)
	} else if (list == "t/meson.build" && sub(/^t\//, "", path)) {
		if (path ~ /^unit-tests\/u-.*\.c$/)
			add("^ *'unit-tests/u-[a-z]", "'" path "',")
		if (path ~ /^t[0-9]+-[^\/]*\.sh$/)
			add("^ *'t[0-9]+-", "'" path "',")
		if (path ~ /^perf\/p[0-9]+-.*\.sh$/)
			add("^ *'perf/p[0-9]+-", "'" path "',")
	}
}

function insert(group, entry, i, at, indent, text) {
	for (i = 1; i <= nr; i++) {
		if (line[i] !~ group)
			continue
		match(line[i], /^ */)
		indent = substr(line[i], 1, RLENGTH)
		text = substr(line[i], RLENGTH + 1)
		if (text == entry)
			return
		if (!at || text < entry)
			at = i + (text < entry)
	}
	if (!at) {
		print list " has no place for " entry >"/dev/stderr"
		exit 1
	}
	for (i = nr++; i >= at; i--)
		line[i + 1] = line[i]
	line[at] = indent entry
}

{ line[++nr] = $0 }

END {
	nr_files = split(files, file)
	for (n = 1; n <= nr_files; n++)
		plan(file[n])
	for (n = 1; n <= nr_new; n++)
		insert(new_group[n], new_entry[n])
	for (n = 1; n <= nr; n++)
		print line[n]
}
