# shellcheck shell=bash
# What the scripts of action.yml share. They keep to bash 3.2, which macOS has.
set -euo pipefail

# fail ends the step with an annotation. Its text is one line, so no input in it can start a command to the runner.
fail() {
	local message=${1//%/%25}
	message=${message//$'\r'/%0D}
	echo "::error title=tfstrata::${message//$'\n'/%0A}"
	exit "${2:-1}"
}

# output sets an output of the step.
output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }
