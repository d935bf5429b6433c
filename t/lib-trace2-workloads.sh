# shellcheck disable=SC3043
# The everyday work of a server, for tests and benchmarks of its traces.
#
# Call setup_workloads once. Then, for any name in $workloads, call
# prepare_workload, which is not worth tracing, and run_workload.

workloads="
	clone clone-v0 clone-shallow clone-partial clone-bitmap fetch
	ls-remote ls-remote-v0 push push-refs
	repack repack-geometric repack-cruft multi-pack-index commit-graph
	pack-refs update-ref fsck
"

# setup_workloads <repository> <number of refs>
#
# Make "new.git", with the history of HEAD in two packs, "old.git" with
# its older half, and "refs.git" with many refs besides. The workloads
# that write refs use a tenth as many.
setup_workloads () {
	rm -rf old.git new.git refs.git &&
	workload_tip=$(git -C "$1" rev-parse HEAD) &&
	workload_depth=$(git -C "$1" rev-list --first-parent --count HEAD) &&
	git init -q --bare --initial-branch=main old.git &&
	git -C old.git config maintenance.auto false &&
	git -C old.git config transfer.unpackLimit 1 &&
	git -C old.git config uploadpack.allowFilter true &&
	git -C old.git config pack.threads 2 &&
	git -C "$1" push -q "$PWD/old.git" \
		"HEAD~$((workload_depth / 2)):refs/heads/main" &&
	cp -R old.git new.git &&
	git -C "$1" push -q "$PWD/new.git" HEAD:refs/heads/main &&
	test_seq "$2" | sed "s|.*|create refs/heads/many/& $workload_tip|" >many-refs &&
	cp -R new.git refs.git &&
	git -C refs.git update-ref --stdin <many-refs &&
	git -C refs.git pack-refs --all &&
	head -n $(($2 / 10)) many-refs >some-refs
}

prepare_workload () {
	rm -rf server.git client.git &&
	case $1 in
	push)
		cp -R old.git server.git &&
		mkdir -p server.git/hooks &&
		for hook in pre-receive update post-receive reference-transaction
		do
			echo "cat >/dev/null" |
			write_script server.git/hooks/$hook || return 1
		done
		;;
	ls-remote* | push-refs | fsck)
		cp -R refs.git server.git
		;;
	*)
		cp -R new.git server.git
		;;
	esac &&
	case $1 in
	clone-bitmap)
		git -C server.git repack -q -adb
		;;
	fetch)
		cp -R old.git client.git
		;;
	repack-cruft)
		git -C server.git update-ref refs/heads/main main~$((workload_depth / 4))
		;;
	pack-refs)
		git -C server.git update-ref --stdin <some-refs
		;;
	esac
}

# run_workload <name> (--quiet | --progress)
run_workload () {
	local url="file://$PWD/server.git" quiet=--quiet progress=--no-progress &&
	if test "$2" = --progress
	then
		quiet='' progress=--progress
	fi &&
	case $1 in
	clone | clone-bitmap)
		git clone --bare "$2" "$url" client.git ;;
	clone-v0)
		git -c protocol.version=0 clone --bare "$2" "$url" client.git ;;
	clone-shallow)
		git clone --bare "$2" --depth=$((workload_depth / 2)) "$url" client.git ;;
	clone-partial)
		git clone --bare "$2" --filter=blob:none "$url" client.git ;;
	fetch)
		git -C client.git fetch "$2" "$url" main:main ;;
	ls-remote)
		git ls-remote "$url" ;;
	ls-remote-v0)
		git -c protocol.version=0 ls-remote "$url" ;;
	push)
		git -C new.git push "$2" "$url" main ;;
	push-refs)
		git -C new.git push "$2" "$url" main:refs/heads/other ;;
	repack)
		git -C server.git repack $quiet -adfb ;;
	repack-geometric)
		git -C server.git repack $quiet -d --geometric=4 --write-midx -b ;;
	repack-cruft)
		git -C server.git repack $quiet -d --cruft --cruft-expiration=1.day.ago ;;
	multi-pack-index)
		git -C server.git multi-pack-index write $progress --bitmap ;;
	commit-graph)
		git -C server.git commit-graph write $progress --reachable --changed-paths ;;
	pack-refs)
		git -C server.git pack-refs --all ;;
	update-ref)
		git -C server.git update-ref --stdin <some-refs ;;
	fsck)
		git -C server.git fsck $progress ;;
	*)
		BUG "unknown workload $1" ;;
	esac >/dev/null
}
