# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the tests of start and stat share. Load it after helpers.
# shellcheck shell=bash disable=SC2034,SC2154 # the tests use the variables, and run sets the others

NOBODY='setpriv --reuid=65534 --regid=65534 --clear-groups'
DAEMON='setpriv --reuid=1 --regid=1 --clear-groups'
# Guest text that returns once the last background job, a pmcctl stat, waits in ppoll() for the end
# of its pass; and once the watchdog is back.
# shellcheck disable=SC2016 # the guest expands it
UNTIL_COUNTING='while read -r call _ </proc/$!/syscall && [ $call != 271 ]; do sleep 0.05; done'
UNTIL_WATCHDOG='until grep -qx 1 /proc/sys/kernel/nmi_watchdog; do sleep 0.05; done'

# perf_count EVENT: from the -x, lines on the last run's standard error.
perf_count() {
	awk -F, -v "event=$1" '$3 == event { print $1 }' <<<"$stderr"
}

# refused STATUS CAUSE FIX TEXT: TEXT fails with those words, and changes nothing.
refused() {
	# shellcheck disable=SC2016 # the guest expands it
	run "-$1" --separate-stderr guest 'state() {
			echo "$(</proc/sys/kernel/nmi_watchdog)" /sys/module/pmc*
			registers 2>&1 | sed -n "1p;5p"
		}
		before=$(state); ('"$4"'); status=$?
		[ "$(state)" = "$before" ] && exit $status
		echo "the machine was changed" >&2; exit 99'
	echo "$stderr"
	[ -z "$output" ]
	[[ $stderr == *"pmcctl: "*"$2"* ]]
	[[ -z $3 || ${stderr_lines[-1]} == "  fix: "*"$3"* ]]
}
