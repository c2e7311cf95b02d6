#!/usr/bin/env bash
# Finds the commit that BASE names. A checkout holds one commit by default, and
# tfstrata never fetches, so a base that the clone lacks is fetched here.
# shellcheck source=internal/action/common.sh
. "$GITHUB_ACTION_PATH/internal/action/common.sh"

commit_of() { git rev-parse --verify --quiet --end-of-options "$1^{commit}"; }

shallow=$(git rev-parse --is-shallow-repository) ||
	fail "check compares with an earlier revision, and this is no git clone: run actions/checkout first, on a runner that has git."

if ! commit=$(commit_of "$BASE"); then
	fetch=(git fetch --quiet --no-tags)
	# With --depth, a full clone would become shallow for the job's later steps.
	[ "$shallow" = false ] || fetch+=(--depth 1)
	# A colon would have git write to a local branch.
	if [[ $BASE == *:* ]] || ! "${fetch[@]}" -- origin "${BASE#origin/}"; then
		fail "The base $BASE is not in this clone, and could not be fetched: check it, or give actions/checkout \"fetch-depth: 0\"."
	fi
	commit=$(commit_of FETCH_HEAD)
fi
output commit "$commit"
