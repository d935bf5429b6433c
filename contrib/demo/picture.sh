#!/bin/sh
# Take Documentation/page.png, the picture of the page that the README shows.

set -eu
. contrib/lib.sh
isolate_git
contrib/source/packages.sh picture

folder=$BUILD/demo/picture
mkdir -p "$folder"
contrib/demo/day.sh "$folder/day.json" 1000

# Where this was built is nobody's business.
SERVER=$(cd "$folder/repositories" && pwd -P) \
	perl -pe 's/\Q$ENV{SERVER}/\/srv\/git/g' "$folder/day.json" |
"$BUILD/bin/git" trace2 report --format=html -o "$folder/day.html"

NODE_PATH=$BUILD/interop/npm/node_modules \
	node contrib/browser/screenshot.js "$folder/day.html" "$folder/page.png"
pngquant --force --strip --nofs --output Documentation/page.png 128 "$folder/page.png"
say "Wrote Documentation/page.png"
