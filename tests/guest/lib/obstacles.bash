# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Checks on what pmcctl info finds in a guest.
# shellcheck shell=bash disable=SC2016,SC2154 # jq expands its text, and bats sets $output

# obstacles IDS [TOOL]: info finds exactly these. Its JSON is left in $output.
obstacles() {
	run -0 guest "${2:-pmcctl} info --json"
	json --arg ids "$1" '[.obstacles[].id] | join(" ") == $ids'
}

# refused ID PATTERN: info and a failed load agree, word for word, on cause and fix.
refused() {
	local cause fix

	obstacles "$1"
	cause=$(jq -r '.obstacles[0].cause' <<<"$output")
	fix=$(jq -r '.obstacles[0].fix' <<<"$output")
	run -1 guest pmcctl load
	# shellcheck disable=SC2053 # a pattern
	[[ $output == *"$cause"*"$fix"* && $output == $2 ]]
}
