# usage: awk -f includes.awk <source file>...
#
# Check who includes whom against the table in trace2-architecture.adoc.

function layer(path) {
	if (path ~ /^trace2\/tr2_(tree_format|secret|context)\./)
		return "shared"
	if (path ~ /^trace2\/tr2_sysenv\./)
		return "settings"
	if (path ~ /^trace2\/tr2_/)
		return "writer"
	if (path ~ /^trace2\/(read|export|collect|cmd)\//) {
		sub(/^trace2\//, "", path)
		sub(/\/.*/, "", path)
		return path
	}
	if (path ~ /^trace2-/)
		return "program"
	return "git"
}

BEGIN {
	below["git"] = ""
	below["shared"] = ""
	below["writer"] = "shared settings"
	below["read"] = "shared"
	below["export"] = below["read"] " read"
	below["collect"] = below["export"] " export"
	below["cmd"] = below["export"] " export settings"
	below["program"] = below["collect"] " collect cmd"
}

/^#[ \t]*include "/ {
	split($0, quoted, "\"")
	from = layer(FILENAME)
	to = layer(quoted[2])
	if (to != "git" && to != from && !index(" " below[from] " ", " " to " ")) {
		printf "%s:%d: %s is in the layer '%s', which '%s' may not include\n", \
			FILENAME, FNR, quoted[2], to, from
		status = 1
	}
}

END { exit status }
