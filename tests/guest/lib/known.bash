# SPDX-License-Identifier: GPL-2.0-only OR MIT
# For the tests of "pmcctl check" and "pmcctl bench". The last record is kept in a file.
# shellcheck shell=bash

# measure STATUS TEXT: runs TEXT in the guest with --json, and expects that status.
measure() {
	local status=0

	guest "$2 --json" >"$BATS_TEST_TMPDIR/record" || status=$?
	((status == $1)) && [[ -s $BATS_TEST_TMPDIR/record ]] && return
	echo "status $status; expected $1, and a record" >&2
	get '.check.failures' >&2
	return 1
}

get() {
	jq -r "$@" "$BATS_TEST_TMPDIR/record"
}

# count ROW EVENT and metric ROW KEY: from the first experiment
count() {
	get ".bench[0].rows[] | select(.name == \"$1\") | .counts.$2"
}

metric() {
	get ".bench[0].rows[] | select(.name == \"$1\") | .metrics.$2"
}

# having VERDICT: the events and counters that have it in some row, sorted and joined by commas
having() {
	get "[.check.rows[] | select(.verdict == \"$1\") | .what] | unique | join(\",\")"
}

# is JQ EXPECTED
is() {
	[[ $(get "$1") == "$2" ]] && return
	echo "$1 is '$(get "$1")', not '$2'" >&2
	get '.check.failures, .check.doubts, .bench[0].tests' >&2
	return 1
}

# The prefetcher control register of every CPU, on one line.
prefetch_msrs() {
	guest 'rdmsr -a 0x1a4' | xargs
}

# check_prefetch_restored CPUS: one prefetcher is off beforehand, and must still be afterwards.
check_prefetch_restored() {
	local before off

	before=$(yes 2 | head -n "$1" | xargs)
	off=${before//2/f}
	guest 'wrmsr -a 0x1a4 2 && pmcctl start --no-prefetch l1_miss'
	[ "$(prefetch_msrs)" = "$off" ]
	measure 0 'pmcctl stop'
	is .machine.prefetchers false
	[ "$(prefetch_msrs)" = "$before" ]
	for command in 'stat -e l1_miss' cache; do
		guest "pmcctl $command --no-prefetch -o /dev/null -- sh -c \
			'rdmsr -a 0x1a4 >/tmp/during; kill -9 \$PPID'; test \$? = 137"
		[ "$(guest 'cat /tmp/during' | xargs)" = "$off" ]
		[ "$(prefetch_msrs)" = "$before" ]
	done
	guest 'wrmsr -a 0x1a4 0'
}
