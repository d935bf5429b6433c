#!/bin/sh
# Write the commits of build/git as mail. Each topic has a cover letter, and is
# numbered on its own. One that needs no other is also written for the bare
# release, to alone/<topic>/.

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

# in_senders_name <commit>: remake the commits up to it, and print each.
in_senders_name () {
	tip=$base
	for commit in $(stack_git rev-list --reverse "$base..$1")
	do
		tip=$(stack_git log -1 --format=%B "$commit" | git stripspace |
			commit_tree -p "$tip" "$commit^{tree}")
		echo "$tip"
	done
}

# write_topic <topic> <range> <folder>
write_topic () {
	cover=$(echo patches/[0-9][0-9][0-9][0-9]-"$1".cover)
	test -f "$cover" || die "there is no cover letter patches/<number>-<topic>.cover"
	number=$(basename "$cover" | cut -c1-4)
	rm -rf "$scratch/mail"
	mkdir -p "$3"
	tree_git format-patch -q --cover-letter --no-renames --no-signature \
		${SIGNOFF:+--signoff} -o "$scratch/mail" "$2"

	# Not *.patch, so that "git am build/series/*.patch" passes it over.
	subject=$(sed 1q "$cover") awk -v cover="$cover" '
		/^Subject: / { sub(/\*\*\* SUBJECT HERE \*\*\*/, ""); $0 = $0 ENVIRON["subject"] }
		/^\*\*\* BLURB HERE/ {
			while ((getline <cover) > 0 && $0 != "---")
				if (++seen > 2)
					print
			next
		}
		{ print }
	' "$scratch/mail/0000-cover-letter.patch" >"$3/$number-cover-letter.txt"
	rm "$scratch/mail/0000-cover-letter.patch"
	for mail in "$scratch"/mail/*
	do
		# With a 1 in front, the number keeps its zeros and is not octal.
		number=1$number
		number=$((number + 1))
		number=${number#1}
		mv "$mail" "$3/$number-${mail##*/????-}"
	done
}

list_topics | cut -d' ' -f1 >"$scratch/topics"
apart=$(uniq "$scratch/topics" | sort | uniq -d)
test -z "$apart" || die "patches/series has other patches among those of:" "    $apart"
in_senders_name HEAD >"$scratch/tips"
paste -d' ' "$scratch/topics" "$scratch/tips" | awk 'NF == 2' >"$scratch/commits"

out=$BUILD/series
rm -rf "$out"
start=$base
for topic in $(cut -d' ' -f1 "$scratch/commits" | uniq)
do
	end=$(sed -n "s/^$topic //p" "$scratch/commits" | tail -n 1)
	write_topic "$topic" "$start..$end" "$out"
	start=$end
	list_lone_topics | grep -qxF "$topic" || continue
	end=$(contrib/stack/apply.sh "$topic")
	write_topic "$topic" "$base..$(in_senders_name "$end" | tail -n 1)" "$out/alone/$topic"
done
say "Wrote $(wc -l <"$scratch/commits") patches for Git $version to $out"
