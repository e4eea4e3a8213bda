# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the tests of start and stat share. Load it after helpers.
# shellcheck shell=bash disable=SC2034,SC2154 # the tests use the variables, and run sets the others

NOBODY='setpriv --reuid=65534 --regid=65534 --clear-groups'
DAEMON='setpriv --reuid=1 --regid=1 --clear-groups'
# Guest text that returns once the module holds the counters, or once they are perf's again.
# shellcheck disable=SC2016 # the guest expands it
UNTIL_COUNTING='until [ $(($(rdmsr -u 0x186) >> 22 & 1)) = 1 ]; do sleep 0.05; done'
UNTIL_WATCHDOG='until grep -qx 1 /proc/sys/kernel/nmi_watchdog; do sleep 0.05; done'

# json FILTER: applies it to the last run's standard output.
json() {
	jq -er "$1" <<<"$output"
}

# perf_count EVENT: from the -x, lines on the last run's standard error.
perf_count() {
	awk -F, -v "event=$1" '$3 == event { print $1 }' <<<"$stderr"
}

machine_state() {
	# shellcheck disable=SC2016 # the guest expands it
	guest 'cat /proc/sys/kernel/nmi_watchdog; cut -d" " -f1,3 /proc/modules
		[ ! -e /dev/cpu/0/msr ] || for msr in 0x186 0x187 0x188 0x189 0x38d; do
			rdmsr -a $msr 2>&1; done; true'
}

# refused STATUS CAUSE FIX TEXT: TEXT fails with those words, and changes nothing.
refused() {
	local before

	before=$(machine_state)
	run "-$1" --separate-stderr guest "$4"
	echo "$stderr"
	[ -z "$output" ]
	[[ $stderr == *"pmcctl: "*"$2"* ]]
	[[ -z $3 || ${stderr_lines[-1]} == "  fix: "*"$3"* ]]
	[ "$(machine_state)" = "$before" ]
}
