#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# pmcctl load, unload and info, and the common things that are in the way.
# shellcheck disable=SC2016 # quoted text is expanded in the guest

load lib/helpers
load lib/obstacles

NOBODY='setpriv --reuid=65534 --regid=65534 --clear-groups /tmp/pmcctl'

setup_file() {
	guest_boot
	guest 'cp "$(command -v pmcctl)" /tmp'
}

teardown() {
	guest pmcctl unload
}

teardown_file() {
	guest_halt
}

@test "info describes the machine and loads nothing; load and unload can be repeated" {
	obstacles ''
	json '.emulated and .kernel.headers and (.module.loaded | not) and .module.version == .version
		and .session.state == "none" and (.pmu | del(.[].errata)) ==
		[{core_type: null, cpus: "0-1", version: 3,
		events: "haswell", general_counters: 4, fixed_counters: 3, width: 48, note: null}]'
	run -2 guest pmcctl load extra
	run -2 guest pmcctl unload --force
	guest 'set -e; test ! -e /sys/module/pmcctl
		pmcctl load & pmcctl load; wait $!; pmcctl load; test -c /dev/pmcctl
		pmcctl unload; pmcctl unload; test ! -e /sys/module/pmcctl'
}

@test "without root, info works and load says what it needs" {
	obstacles permission "$NOBODY"
	run -1 guest "$NOBODY load"
	[[ $output == *'only root'*sudo* ]]
	run -1 guest 'setpriv --bounding-set=-sys_module pmcctl load'
	[[ $output == *CAP_SYS_MODULE*'on the host'* ]]
	guest pmcctl load
	obstacles permission "$NOBODY"
	json '.module.loaded and .session.state == "unknown"'
	run -1 guest "$NOBODY unload"
	[[ $output == *sudo* ]]
}

@test "info and unload name who holds the PMU" {
	guest 'pmcctl start cycles'
	obstacles session
	json '.session | .state == "live" and .uid == 0'
	run -1 guest pmcctl unload
	[[ $output == *'session of root'*'pmcctl stop'* ]]
	guest 'pmcctl stop'
	obstacles ''
	json '.session.state == "stopped"'

	run -1 guest 'pmcctl unload 3</dev/pmcctl'
	[[ $output == *'in use by pmcctl (process '* ]]
	run -0 guest 'perf stat -e cycles -o /dev/null pmcctl info --json'
	json '.obstacles[0] | .id == "perf" and (.cause | startswith("perf"))'
}

# Last, since it cannot be undone.
@test "enforced signatures give the enrolment step" {
	guest '[ -e /sys/module/module/parameters/sig_enforce ]' || skip "this kernel checks none"
	guest 'echo 1 >/sys/module/module/parameters/sig_enforce'
	refused signature '*module.sig_enforce*not signed*mokutil --import*'
	run -1 guest pmcctl start cycles
	[[ $output == *'mokutil --import'* ]]
}

@test "info lists the core's errata, and says that a session pauses the watchdog" {
	run -0 guest pmcctl info
	[[ $output == *errata*HSD29*HSD74* && $output != *BDM* ]]
	[[ $output == *'Watchdog  on; a session pauses it'* ]]
	run -0 guest 'pmcctl info --json'
	[ "$(jq '.pmu[0].errata | contains(["HSD29", "HSD74"])' <<<"$output")" = true ]
	run -0 --separate-stderr guest 'ask() { pmcctl info --json; }
		ask; pmcctl start cycles; ask; pmcctl stop >&2
		cd /proc/sys/kernel; echo 0 >nmi_watchdog; ask; echo 1 >nmi_watchdog'
	[ "$(jq -cs 'map(.kernel.sessions_pause_watchdog)' <<<"$output")" = '[true,true,false]' ]
}
