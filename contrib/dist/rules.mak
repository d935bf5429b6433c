PREFIX ?= /usr/local
export MAN_PAGES

.PHONY: install dist deb test-dist

## install: install Git, our man pages and completion below DESTDIR and PREFIX
install: all
	@contrib/dist/install.sh "$(DESTDIR)" "$(PREFIX)"

## dist: make a tarball that runs wherever it is unpacked, in build/dist/
dist: all
	@contrib/dist/tarball.sh $(VERSION_SUFFIX)

## deb: make a Debian package that stands beside the system's Git, in build/dist/
deb: all
	@contrib/dist/deb.sh $(VERSION_SUFFIX)

## test-dist: build a fresh clone; test install, dist, deb, Meson, the bundle and our size
test-dist: all stock
	@contrib/source/packages.sh test
	@contrib/check/test.sh contrib/dist/slow-dist.sh
