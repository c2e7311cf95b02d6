#!/usr/bin/env bash
# Usage: install.sh choose|install
#
# Puts tfstrata on the job's PATH: the archive at ARCHIVE_URL, or else a build of the action's
# own source. "choose" names the build, so that the cache can supply it before "install".
# shellcheck source=internal/action/common.sh
. "$GITHUB_ACTION_PATH/internal/action/common.sh"
cd "$GITHUB_ACTION_PATH"

sha256() { openssl dgst -sha256 -r "$@" | cut -c 1-64; }

choose() {
	local sum
	[ "$RUNNER_OS" != Windows ] || fail "The action runs on Linux and macOS: choose such a runner, or call tfstrata in a step of your own."
	if [ -z "$ARCHIVE_URL$ARCHIVE_SHA256" ]; then
		# The runner downloads an action without its git history, and a branch's name does not say what it holds.
		sum=$(find go.mod go.sum cmd drift internal lockfile state -type f -exec openssl dgst -sha256 -r {} + | LC_ALL=C sort | sha256)
	elif [[ -n $ARCHIVE_URL && $ARCHIVE_SHA256 =~ ^[0-9a-fA-F]{64}$ ]]; then
		sum=$(tr A-F a-f <<<"$ARCHIVE_SHA256")
	else
		fail "archive-url and archive-sha256 go together: give the URL, and the 64 digits that SHA256SUMS has for that archive."
	fi
	output digest "$sum"
	output folder "$RUNNER_TEMP/tfstrata-build/$sum"
}

download() {
	local archive=$FOLDER/archive.tar.gz actual
	curl --fail --silent --show-error --location --retry 3 --output "$archive" --url "$ARCHIVE_URL" ||
		fail "The archive of tfstrata could not be downloaded: check archive-url."
	actual=$(sha256 "$archive")
	[ "$actual" = "$DIGEST" ] ||
		fail "The archive has the SHA-256 $actual, so it was not installed: check archive-url and archive-sha256."
	tar -xzf "$archive" -C "$FOLDER" --strip-components 1
}

build() {
	# The job may have set Go up for its own code, or for another platform.
	CGO_ENABLED=0 GOOS='' GOARCH='' GOFLAGS='' GOWORK=off \
		go build -trimpath -buildvcs=false -ldflags "-s -w -X main.version=source-${DIGEST:0:12}" -o "$FOLDER/tfstrata" ./cmd/tfstrata
}

install() {
	mkdir -p "$FOLDER"
	if [ -x "$FOLDER/tfstrata" ]; then
		echo "Using the build of an earlier run."
	elif [ -n "$ARCHIVE_URL" ]; then
		download
	else
		build
	fi
	"$FOLDER/tfstrata" --version || fail "tfstrata does not start on $RUNNER_OS $RUNNER_ARCH: give the archive for that platform."
	echo "$FOLDER" >>"$GITHUB_PATH"
}

"$1"
