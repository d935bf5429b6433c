#!/bin/sh
# Write the commits of build/git as mail. Each hundred of the patch numbers is
# a topic with a cover letter, patches/NN00-*.cover, and is numbered on its own.

set -eu
. contrib/lib.sh
. contrib/stack/lib.sh

read_release
has_unsaved_commits && die "$tree has commits that are not in patches/; run 'make save'"

if test -n "${FROM-}"
then
	case $FROM in
	*" <"*@*">") ;;
	*) die "FROM must look like 'Your Name <you@example.com>'" ;;
	esac
elif test -n "${SIGNOFF-}"
then
	die "a sign-off is a person's own statement: give FROM='Your Name <you@example.com>'"
fi
sender=${FROM:-$project_name <$project_email>}
project_name=${sender% <*}
project_email=$(echo "${sender##* <}" | tr -d '>')

# Remake the commits in the sender's name, and note "<topic> <commit>" for each.
list_patches >"$scratch/patches"
tip=$base
for commit in $(stack_git rev-list --reverse "$base..HEAD")
do
	read -r patch
	tip=$(stack_git log -1 --format=%B "$commit" | git stripspace |
		commit_tree -p "$tip" "$commit^{tree}")
	echo "$(basename "$patch" | cut -c1-2) $tip"
done <"$scratch/patches" >"$scratch/commits"

out=$BUILD/series
rm -rf "$out"
mkdir -p "$out"
start=$base
for topic in $(cut -d' ' -f1 "$scratch/commits" | uniq)
do
	cover=$(echo "patches/${topic}00"-*.cover)
	test -f "$cover" || die "there is no cover letter patches/${topic}00-<name>.cover"
	end=$(sed -n "s/^$topic //p" "$scratch/commits" | tail -n 1)
	rm -rf "$scratch/mail"
	tree_git format-patch -q --cover-letter --no-renames --no-signature \
		${SIGNOFF:+--signoff} -o "$scratch/mail" "$start..$end"

	# Not *.patch, so that "git am build/series/*.patch" passes it over.
	subject=$(sed 1q "$cover") awk -v cover="$cover" '
		/^Subject: / { sub(/\*\*\* SUBJECT HERE \*\*\*/, ""); $0 = $0 ENVIRON["subject"] }
		/^\*\*\* BLURB HERE/ {
			while ((getline <cover) > 0)
				if (++seen > 2)
					print
			next
		}
		{ print }
	' "$scratch/mail/0000-cover-letter.patch" >"$out/${topic}00-cover-letter.txt"
	rm "$scratch/mail/0000-cover-letter.patch"
	for mail in "$scratch"/mail/*
	do
		mv "$mail" "$out/$topic${mail##*/00}"
	done
	start=$end
done
say "Wrote $(wc -l <"$scratch/commits") patches for Git $version to $out"
