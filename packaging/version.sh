#!/bin/sh
# Prints the release's version, in the form that npm demands: the argument or
# this commit's tag, without its "v", or else a pre-release of the next version.
set -eu

version=${1:-}
if [ -z "$version" ]; then
	tag=$(git describe --tags --abbrev=0 --match 'v[0-9]*' 2>/dev/null) || tag=
	since=$(git rev-list --count "${tag:+$tag..}HEAD" 2>/dev/null) || since=
	if [ -z "$since" ]; then
		echo "this is no git checkout, so name the version: make dist RELEASE=1.2.3" >&2
		exit 1
	fi
	dirty=$(git diff --quiet HEAD || echo .dirty)
	version=${tag:-0.0.0}
	if [ "$since$dirty" != 0 ]; then
		case $version in
		*-*) version=$version. ;;
		*) version=${version%.*}.$((${version##*.} + 1))- ;;
		esac
		version=${version}dev.$since.g$(git rev-parse --short HEAD)$dirty
	fi
fi

number='(0|[1-9][0-9]*)'
if ! echo "${version#v}" | grep -Ex "$number\.$number\.$number(-[0-9A-Za-z]+(\.[0-9A-Za-z]+)*)?"; then
	echo "$version is no version like 1.2.3 or 1.2.3-rc.1" >&2
	exit 1
fi
