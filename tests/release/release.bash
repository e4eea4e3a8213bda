# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the tests of the last release's promises share.
# shellcheck shell=bash

load ../guest/lib/helpers

# For setup_file. OLD is the release's tree as TOP is today's, and OLD_MODULES has its modules.
need_release() {
	OLD=$("$TOP/tests/release/build") || return
	export OLD OLD_MODULES=$OLD/kernel-${PMCCTL_KERNEL:-6.1}
}

# none_gone LISTER OLD_ARGUMENT NEW_ARGUMENT: the first list has lines, and all are in the second.
none_gone() {
	local before after gone

	before=$("$1" "$2") || return
	after=$("$1" "$3") || return
	[[ $before ]] || { echo "$1 finds nothing in $2" >&2 && return 1; }
	gone=$(comm -23 <(sort -u <<<"$before") <(sort -u <<<"$after"))
	[[ $gone ]] || return 0
	printf '%s\n' "in $2, but not in $3:" "$gone" >&2
	return 1
}

# The path to each key in a JSON file, with * for an index or a CPU number. Which keys are
# within "derived" depends on the counts.
json_keys() {
	jq -r 'paths | select(.[-1] | type == "string") | select(.[-2] != "derived") |
		map(tostring | sub("^[0-9]+$"; "*")) | join(".")' "$1"
}

# A CSV file's columns with their numbers, since new ones may only come last.
csv_columns() {
	head -n 1 "$1" | tr -d '\r' | tr , '\n' | grep -n .
}
