# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For every test that reads JSON.
# shellcheck shell=bash disable=SC2154 # run sets $output

# json [JQ_OPTION]... FILTER: applies it to the last run's standard output. It fails on false, on
# null, and if there is nothing to read, which "jq -e" alone takes for success.
json() {
	[[ $output == *[![:space:]]* ]] || { echo "no output for: $*" >&2 && return 1; }
	jq -er "$@" <<<"$output"
}
