#!/bin/sh
# Print a linker script that puts the functions in contrib/build/hot-functions
# side by side, and their strings and jump tables too.
#
# The kernel maps a program 64 kB at a time. A short command runs a small part of
# Git's code, but in the usual order that is spread over half of those pieces,
# and each costs a page fault. A name that a release of Git lacks does no harm.

set -eu

# sections <prefix>: the compiler adds suffixes, as in ".text.xopen.part.0".
sections () {
	sed -e '/^#/d' -e "s/.*/		*($1.& $1.&.*)/" contrib/build/hot-functions
}

# INSERT adds to the linker's own script, so its hardening stays as it is. The
# cold code is named too, as Valgrind knows only one section of code.
cat <<EOF
SECTIONS {
	.text : {
		*crt1.o(.text) *crtbegin*.o(.text) *(.text.startup .text.startup.*)
$(sections .text)
		*libz.a:inf*.o(.text) *libz.a:adler32.o(.text) *libz.a:zutil.o(.text)
		*(.text .text.*)
	}
} INSERT BEFORE .fini;

SECTIONS {
	.rodata : {
$(sections .rodata)
		*(.rodata .rodata.*)
	}
} INSERT BEFORE .eh_frame_hdr;
EOF
