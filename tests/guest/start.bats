#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# pmcctl start, read and stop: known counts, perf beside them, and every refusal.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $stderr

load lib/helpers
load lib/counting

setup_file() {
	guest_boot
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'pmcctl stop >/dev/null 2>&1; true'
}

@test "bad requests are refused without loading the module" {
	refused 2 "0xd1:0x100" "" 'pmcctl start 0xd1:0x100'
	refused 2 "l1_hti" "" 'pmcctl start l1_hti'
	refused 2 "CPU" "" 'pmcctl start -C 0,7 cycles'
	refused 1 "no session" "pmcctl start" 'pmcctl read'
	refused 1 "no session" "pmcctl start" 'pmcctl stop'
	refused 1 "" "sudo" "$NOBODY pmcctl start cycles"
	run -1 guest 'test -e /dev/pmcctl'
}

@test "a missing module is refused" {
	refused 1 "module" "install" 'unshare -m sh -c "mount -t tmpfs none /lib/modules &&
		mkdir /lib/modules/\$(uname -r) && PMCCTL_KO= pmcctl start cycles"'
}

@test "too many events are refused, with a stat command that works" {
	refused 2 "" "pmcctl stat" 'pmcctl start -C 1 l1_hit l1_miss l2_hit l2_miss "{l3_hit,l3_miss}"'
	command="pmcctl stat${stderr##*pmcctl stat}"
	run -0 --separate-stderr guest "$command --duration 10ms --json"
	json '[.counts[] | select(.status == "counted") | .per_cpu | keys] == [range(6) | ["1"]]'
}

@test "known hits and misses are counted on their own CPU only, and perf agrees" {
	for kind in hit miss; do
		[ $kind = hit ] && umask=01 || umask=08
		run -0 --separate-stderr guest "taskset -pc 0 \$\$ >/dev/null
			pmcctl start 0xd1:0x$umask:u && taskset -c 1 loads $kind 4000000 &&
			pmcctl stop --json &&
			perf stat -x, -e r${umask}d1:u loads $kind 4000000"
		within 1 "$(json '.counts[0].per_cpu["1"]')" 4000000
		within 1 "$(json '.counts[0].per_cpu["1"]')" "$(perf_count "r${umask}d1:u")"
		# The shell and pmcctl themselves run there.
		between 0 "$(json '.counts[0].per_cpu["0"]')" 2000000
		json '.emulated and .counts[0].count == (.counts[0].per_cpu | add)'
	done
}

@test "the watchdog is paused, as only the record says, and perf is locked out until stop" {
	run -0 guest 'pmcctl start cycles && cat /proc/sys/kernel/nmi_watchdog && pmcctl read >/dev/null'
	[[ $output != *watchdog* ]]
	grep -qx 0 <<<"$output"
	run -0 --separate-stderr guest 'pmcctl read --json'
	[[ $(json .remarks) == *watchdog* ]]
	run guest 'perf stat -x, -e instructions true'
	[ "$status" -ne 125 ]
	run ! grep -E '^[0-9]+,' <<<"$output"
	run -0 --separate-stderr guest 'pmcctl stop >/dev/null && cat /proc/sys/kernel/nmi_watchdog &&
		perf stat -x, -e instructions:u loads hit 1000000'
	[ "$output" = 1 ]
	within 1 "$(perf_count instructions:u)" 3000000
}

@test "read gives the miss rate in every format, and --reset starts from zero" {
	# In one pinned shell: the start-up of another could run on the counted CPU.
	run -0 --separate-stderr guest 'set -e; taskset -pc 0 $$ >&2
		pmcctl start -C 1 0xd1:0x01:u 0xd1:0x08:u
		taskset -c 1 loads hit 3000000; taskset -c 1 loads miss 1000000
		pmcctl read --per-cpu >/tmp/table; pmcctl read --csv >/tmp/csv
		pmcctl read --json --reset; pmcctl read --json >/tmp/after'
	between 0.15 "$(json .metrics.l1_miss_rate)" 0.25
	json '.counts[0].per_cpu | keys == ["1"]'
	run -0 guest 'cat /tmp/table'
	[[ $output == *"CPU 1"* && $output == *L1_MISS* && $output == *"miss rate"* ]]
	[[ $output == *[Ee]mulated* ]]
	run -0 guest 'cat /tmp/csv'
	[[ ${lines[0]} == scope,name,cpu,core_type,event,count,status* ]]
	run -0 guest 'cat /tmp/after'
	between 0 "$(json '.counts[1].count')" 100000
}

@test "totals outlast stop and stat, until the next start" {
	run -0 --separate-stderr guest 'pmcctl start instructions && pmcctl stop --json'
	total=$(json '.counts[0].count')
	run -0 --separate-stderr guest 'pmcctl stat true && pmcctl read --json'
	[ "$(json '.counts[0].count')" = "$total" ]
	refused 1 "no session" "pmcctl read" 'pmcctl stop'
	refused 1 "no session" "" 'pmcctl read --reset'
	run -0 --separate-stderr guest 'pmcctl start cycles && pmcctl read --json'
	json '[.counts[].event] == ["cycles"]'
}

@test "a second session is refused, with the owner and the time of the first" {
	guest 'pmcctl start cycles'
	refused 1 "already running: root" "pmcctl stop" 'pmcctl start instructions'
	[[ $stderr =~ since\ [0-9]{4}-[0-9]{2}-[0-9]{2}\ [0-9]{2}:[0-9]{2} ]]
	refused 1 "Permission denied" "sudo" "$NOBODY pmcctl read"
}

@test "a running perf is refused by name" {
	guest 'perf stat -e instructions sh -c "echo \$\$ >/tmp/perf; exec sleep 60" 2>/dev/null &
		until [ -s /tmp/perf ]; do sleep 0.05; done'
	refused 1 "for perf (process" "stop it" 'pmcctl start cycles'
	guest 'pid=$(cut -d" " -f4 "/proc/$(cat /tmp/perf)/stat"); kill "$(cat /tmp/perf)"
		while grep -qs "^State:.[^Z]" "/proc/$pid/status"; do sleep 0.05; done
		pmcctl start cycles'
}

@test "an output file that cannot be made leaves the session running" {
	guest 'pmcctl start cycles'
	refused 1 "/no/such" "" 'pmcctl stop -o /no/such/file'
}

@test "a machine of either vendor without a PMU is refused" {
	guest_boot --cpu amd
	refused 1 "no PMU" "virtual PMU" 'pmcctl start 0xd1:0x01'
	guest_boot --cpu none
	refused 1 "PMU" "" 'pmcctl start 0xd1:0x01'
	[[ $stderr == *"fix: "* ]]
}
