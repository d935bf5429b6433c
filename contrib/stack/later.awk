# usage: awk -f later.awk <patch>...
#
# Our files are kept in their final state. Print "<patch> <path> <what>" for
# all that a patch brings to a file of an earlier one, where <what> is "@hunks",
# "@row <name>", or the sed address of an "Extends:" line.

function fail(message) {
	print "error: " message >"/dev/stderr"
	status = 1
}

# The row "ROW(<name>..." of a table stands for <name>.c beside its header.
function read_rows(header, line, name, folder) {
	folder = header
	sub(/[^\/]*$/, "", folder)
	while ((getline line <header) > 0) {
		if (!match(line, /^\tROW\([a-z_0-9]+/))
			continue
		name = substr(line, 6, RLENGTH - 5)
		table_of[folder name ".c"] = header
		row_of[folder name ".c"] = name
	}
	close(header)
}

FNR == 1 { part = "message" }
part == "message" && /^---$/ { part = "fields" }

part == "fields" && $1 == "File:" {
	added_by[$2] = FILENAME
	if ($2 ~ /\.h$/)
		read_rows($2)
	if (($2 in table_of) && added_by[table_of[$2]] != FILENAME)
		print FILENAME, table_of[$2], "@row", row_of[$2]
}

part == "fields" && $1 == "Extends:" {
	if ($2 ~ /\.[ch]$/)
		fail(FILENAME ":" FNR ": C is extended by a hunk, not by an address")
	else if (!($2 in added_by) || added_by[$2] == FILENAME)
		fail(FILENAME ":" FNR ": no earlier patch adds " $2)
	print FILENAME, substr($0, index($0, $2))
}

part != "message" && /^diff --git / {
	part = "diff"
	if (substr($3, 3) in added_by)
		print FILENAME, substr($3, 3), "@hunks"
}

END {
	for (source in table_of)
		if (!(source in added_by))
			fail(table_of[source] " has a row for " source ", which no patch adds")
	exit status
}
