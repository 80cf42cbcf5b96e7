#!/bin/bash
# Builds everything that a release holds into dist/, and publishes nothing.
# Usage, from the top of the checkout: packaging/dist.sh [VERSION]
set -euo pipefail
umask 022

name=sitedesk-account
nfpm=github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.48.0
version=$(packaging/version.sh "${1:-}")

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
out=$stage/dist
mkdir "$out"

# Files in the packages carry the commit's time, so one commit gives the same bytes.
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

binary() { echo "$out/${name}_${version}_$1_$2"; }

binaries() {
	for os in linux darwin; do
		for arch in amd64 arm64; do
			CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath \
				-ldflags "-s -w -X main.version=$version" -o "$(binary $os $arch)" ./cmd/$name
		done
	done
}

tarballs() (
	mkdir "$stage/npm"
	cp -R packaging/npm/{*.json,README.md,pack.mjs,src} "$stage/npm"
	cd "$stage/npm"
	npm ci --include=dev --ignore-scripts --no-audit --no-fund --loglevel=warn
	node_modules/.bin/tsc
	node pack.mjs "$version" "$out" "$out/${name}_${version}"_*
)

debs() {
	go run ./internal/tools/reference -version "$version" -share "$stage/share"
	gzip -9n "$stage"/share/man/man1/*
	for arch in amd64 arm64; do
		# To dpkg, "~" is what sorts before a release. The file keeps the "-" of its neighbours.
		DEB_VERSION=${version/-/"~"} DEB_ARCH=$arch DEB_BINARY=$(binary linux $arch) DEB_SHARE=$stage/share \
			DEB_MAINTAINER=${DEB_MAINTAINER:-$name} go run $nfpm package \
			--config packaging/deb/nfpm.yaml --target "$out/${name}_${version}_$arch.deb"
	done
}

checksums() (
	cd "$out"
	if command -v sha256sum >/dev/null; then sha256sum -- *; else shasum -a 256 -- *; fi >"$stage/SHA256SUMS"
	mv "$stage/SHA256SUMS" .
)

binaries
tarballs
debs
checksums
rm -rf dist
mv "$out" dist
echo "dist/ holds $name $version"
