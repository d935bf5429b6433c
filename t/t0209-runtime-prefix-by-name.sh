#!/bin/sh

test_description='a Git with a runtime prefix finds itself by the name that it was run by'

. ./test-lib.sh

if test true != "$RUNTIME_PREFIX" || test "$(uname -s)" != Linux ||
   ! test -e /proc/self/exe || test_have_prereq VALGRIND
then
	skip_all='these need RUNTIME_PREFIX, on Linux with /proc'
	test_done
fi

# test_found_by <method> <command>...: the command prints Git's exec path.
test_found_by () {
	method=$1 &&
	shift &&
	rm -f trace &&
	env GIT_EXEC_PATH= GIT_TRACE="$(pwd)/trace" "$@" >actual &&
	test_cmp expect actual &&
	test_grep "resolved executable path from $method: $(pwd)/moved/bin/git$" trace
}

test_expect_success 'setup' '
	mkdir -p moved/bin other/bin &&
	cp "$GIT_BUILD_DIR/git" moved/bin/ &&
	echo "$(pwd)/moved/libexec/git-core" >expect
'

test_expect_success 'an absolute name needs no procfs' '
	test_found_by AT_EXECFN "$(pwd)/moved/bin/git" --exec-path
'

test_expect_success 'nor does a search in PATH' '
	test_found_by AT_EXECFN PATH="$(pwd)/moved/bin:$PATH" git --exec-path
'

test_expect_success 'symbolic links to the program and to its folder are followed' '
	ln -s ../../moved/bin/git other/bin/git &&
	test_found_by AT_EXECFN "$(pwd)/other/bin/git" --exec-path &&
	ln -s moved/bin folder &&
	test_found_by AT_EXECFN "$(pwd)/folder/../bin/git" --exec-path
'

test_expect_success 'a relative name is left to procfs' '
	test_found_by procfs moved/bin/git --exec-path
'

# The line that names an interpreter cannot have the space of our folder.
test_expect_success 'so is the name of a script that Git is the interpreter of' '
	echo "#!moved/bin/git --exec-path" >other/bin/script &&
	chmod +x other/bin/script &&
	test_found_by procfs "$(pwd)/other/bin/script"
'

test_done
