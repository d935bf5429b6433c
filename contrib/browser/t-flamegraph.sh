#!/bin/sh

test_description='the flame graph in a browser'

. "$TEST_DIRECTORY"/test-lib.sh

test_expect_success 'install Chromium' '
	(cd "$PROJECT_DIR" && contrib/source/packages.sh browser)
'

test_expect_success 'zoom, search and tool-tips work, and traced text stays text' '
	tr -d "\n" >trace <<-\EOF &&
	{"tree":1,"sid":"a","cmd":"push","t":[1,0,1000],"exit":0,"cats":["a"],"nodes":[
	["r",0,0,250,null,0,"small"],
	["r",0,250,500,null,0,"large"],
	["r",2,250,250,null,0,"inner"],
	["r",0,750,100,null,0,"\"><script>pwned=1;pwn()</script>]]>&"]]}
	EOF
	git trace2 flamegraph -o flame.svg trace &&
	cp "$PROJECT_DIR/contrib/browser/flamegraph.html" . &&
	chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
		--no-first-run --allow-file-access-from-files --user-data-dir="$PWD/profile" \
		--dump-dom "file://$PWD/flamegraph.html" >page &&
	sed -n "s/^seen: //p" page >actual &&
	cat >expect <<-\EOF &&
	at first 1180 295 590 295
	a/inner (0.250 ms, 25.0%; self 0.250 ms; region x1, start to end 0.250 ms)
	zoomed 1180 0 1180 590
	reset 1180 295 590 295
	Matched: 50.0%, recolored: false true
	Matched: 10.0%
	cleared: true
	traced script ran: false
	EOF
	test_cmp expect actual
'

test_done
