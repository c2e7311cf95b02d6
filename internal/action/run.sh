#!/usr/bin/env bash
# Runs tfstrata once, and renders its JSON report for the log, the job's summary and the outputs.
# shellcheck source=internal/action/common.sh
. "$GITHUB_ACTION_PATH/internal/action/common.sh"

# is_true tests an input, and refuses a slip such as "yes".
is_true() {
	[[ $2 =~ ^(true|false)$ ]] || fail "$1 is \"$2\": give true or false."
	[ "$2" = true ]
}

# lines prints those of an input that are not blank, without the space around them.
lines() { sed -e 's/^[[:space:]]*//' -e 's/[[:space:]]*$//' -e '/^$/d' <<<"$1"; }

# read_inputs sets "run" to the arguments of the run, and "render" to those that render its report again.
read_inputs() {
	local line word judge
	[[ $INPUT_COMMAND =~ ^(drift|check|audit|merge)$ ]] || fail "command is \"$INPUT_COMMAND\": give drift, check, audit or merge."
	[[ $INPUT_HISTORY =~ ^([A-Za-z0-9_][A-Za-z0-9_.-]*)?$ ]] || fail "history is a name, not a path: use letters, digits, dots, dashes and underscores."
	passes=" 0 "
	is_true fail-on-findings "$INPUT_FAIL_ON_FINDINGS" || passes=" 0 2 "

	judge=(${INPUT_FAIL_ON:+"--fail-on=$INPUT_FAIL_ON"})
	if is_true new-only "$INPUT_NEW_ONLY"; then judge+=(--new-only); fi
	render=(merge "$report" ${judge[@]+"${judge[@]}"})

	run=("$INPUT_COMMAND" ${judge[@]+"${judge[@]}"} ${INPUT_BASE:+"--base=$INPUT_BASE"} ${INPUT_SHARD:+"--shard=$INPUT_SHARD"}
		${INPUT_WEBHOOK_FORMAT:+"--webhook-format=$INPUT_WEBHOOK_FORMAT"})
	if is_true recursive "$INPUT_RECURSIVE"; then run+=(--recursive); fi
	run+=("--values=${INPUT_VALUES:-none}")
	if [ -n "$INPUT_HISTORY" ]; then
		mkdir -p "$RUNNER_TEMP/tfstrata-history/$INPUT_HISTORY"
		run+=("--history=$RUNNER_TEMP/tfstrata-history/$INPUT_HISTORY")
	fi
	while read -r word; do run+=("--publish=$word"); done < <(lines "${INPUT_PUBLISH//[, ]/$'\n'}")
	while IFS= read -r line; do run+=("$line"); done < <(lines "$INPUT_ARGS")
	run+=(--format=json "--output=$report" --)
	while IFS= read -r line; do run+=("$line"); done < <(targets)
}

# targets expands the globs of merge. One that matches nothing stays, for tfstrata to name.
targets() {
	local line
	lines "$INPUT_TARGETS" | while IFS= read -r line; do
		if [ "$INPUT_COMMAND" != merge ] || ! compgen -G "$line"; then printf '%s\n' "$line"; fi
	done
}

# pass_secrets leaves tfstrata the two that it needs, under the names that it keeps from Terraform.
pass_secrets() {
	[ -z "$INPUT_WEBHOOK" ] || export TFSTRATA_WEBHOOK=$INPUT_WEBHOOK
	[ -z "$INPUT_PUBLISH" ] || export TFSTRATA_PUBLISH_TOKEN=$INPUT_TOKEN
	unset INPUT_WEBHOOK INPUT_TOKEN
}

# bypass_wrappers puts the real binaries first on PATH. By default setup-terraform and setup-opentofu
# rename them, and put in their place a script that copies all output, states too, into the step's outputs.
bypass_wrappers() {
	local name found
	for name in terraform tofu; do
		if found=$(command -v "$name") && [ -x "$found-bin" ]; then
			mkdir -p "$folder/bin"
			ln -s "$found-bin" "$folder/bin/$name"
			PATH=$folder/bin:$PATH
		fi
	done
}

# again renders the report. Its errors and its exit code are those that the run has given already.
again() { tfstrata "${render[@]}" "$@" 2>/dev/null || true; }

write_outputs() {
	local format file
	for format in html sarif junit markdown; do
		file=$folder/report.${format/junit/xml}
		again "--format=$format" "--output=$file"
		[ ! -s "$file" ] || output "$format" "$file"
	done
	output status "$(again --jq .status --raw-output)"
	cat "$folder/report.markdown" >>"$GITHUB_STEP_SUMMARY"
}

folder=$(mktemp -d "$RUNNER_TEMP/tfstrata-report.XXXXXX")
report=$folder/report.json
read_inputs
pass_secrets
bypass_wrappers

# Names in the code and messages of providers go to the log, where the runner would obey some of them.
resume=$(openssl rand -hex 16)
echo "::stop-commands::$resume"
code=0
tfstrata "${run[@]}" 2>&1 || code=$?
# On its own, a shard's report would be rendered as a fleet that lacks the other shards.
[[ ! -s $report || -n $INPUT_SHARD ]] || again --format=table
echo "::$resume::"

output exit-code "$code"
if [ -s "$report" ]; then
	output json "$report"
	[ -n "$INPUT_SHARD" ] || write_outputs
fi
[[ $passes != *" $code "* ]] || exit 0
[ "$code" != 2 ] || fail "tfstrata $INPUT_COMMAND has findings: see the job's summary." 2
echo "**tfstrata $INPUT_COMMAND failed.** The log has the cause." >>"$GITHUB_STEP_SUMMARY"
fail "tfstrata $INPUT_COMMAND failed: the cause is in this step's log."
