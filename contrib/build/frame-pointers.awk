# usage: readelf -W --debug-dump=frames <file> | awk -v machine=<name> -f ...
#
# Sort functions by their call-frame information. Print the address of each
# that uses the stack with no frame pointer, then "total <with> <without>".
# A function that leaves the stack alone is neither: compilers give it no
# frame whatever their flags, and it cannot break the chain of its callers.

function end_function() {
	if (machine == "AArch64") {
		uses_stack = saved_lr != ""
		has_frame = uses_stack && saved_fp == saved_lr + 8
	}
	if (address != "" && !is_stub) {
		if (has_frame) {
			with++
		} else if (uses_stack) {
			without++
			print address
		}
	}
	address = saved_fp = saved_lr = ""
	has_frame = uses_stack = is_stub = 0
}

/^[0-9a-f]+ .* (CIE|FDE|ZERO)/ {
	end_function()
	if ($4 == "FDE") {
		address = $6
		gsub(/^pc=|\.\..*/, "", address)
	}
	next
}

# The frame is found from %rbp, directly or after the stack was realigned.
/DW_CFA_def_cfa(_register|_sf)?: r6 |DW_CFA_def_cfa_expression \(DW_OP_breg6 / { has_frame = 1 }
/DW_CFA_def_cfa_offset(_sf)?: / && $2 > 8 { uses_stack = 1 }

# The linker's procedure linkage table, and the outermost function of a thread.
/DW_OP_breg16 |DW_CFA_undefined: r(16|30) / { is_stub = 1 }

/DW_CFA_offset: r29 / { saved_fp = substr($NF, 5) + 0 }
/DW_CFA_offset: r30 / { saved_lr = substr($NF, 5) + 0 }

END {
	end_function()
	print "total", with + 0, without + 0
}
