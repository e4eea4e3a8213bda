#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The module under KASAN, UBSAN, lockdep and kmemleak. STRESS_SEED and STRESS_OPERATIONS choose
# the run; the helpers fail a test on any kernel report.
# shellcheck disable=SC2016,SC2154

load ../lib/helpers
load ../lib/module

# kmemleak's scan takes longer the more memory there is.
setup_file() {
	guest_boot --kernel debug --no-memory-events --append mem=384M
}

teardown_file() {
	guest_halt
}

setup() {
	before=$(guest registers)
}

# with_delays DIRECTORY: copies the modules there, with pmcctl.ko's unlocks led through
# pmcctl_delay.ko. Fails if pmcctl.ko has a kind of unlock that is missing there.
with_delays() {
	cp -r "$TOP/build/vm/debug/modules" "$1"
	nm "$1/pmcctl_delay.ko" | sed -n 's/.* T delayed_\(.*\)/\1 delayed_\1/p' >"$1/names"
	objcopy "--redefine-syms=$1/names" "$1/pmcctl.ko"
	run -1 grep -P ' (?!delayed_)(\w*unlock|up_read|up_write)' <(nm -u "$1/pmcctl.ko")
}

left_nothing_behind() {
	diff <(echo "$before") <(guest registers)
	# kmemleak reports an object only when it is five seconds old, and unchanged since a scan.
	GUEST_TIMEOUT=1800 run -0 guest 'set -e; cd /sys/kernel/debug; echo scan >kmemleak; sleep 6; echo scan >kmemleak
		cat kmemleak; grep -q "debug_locks: *1" /proc/lockdep_stats'
	[ -z "$output" ]
}

@test "a mix of everything from several processes gives no report, no leak and no change" {
	operations=${STRESS_OPERATIONS:-100000}
	with_delays "$BATS_TEST_TMPDIR/modules"
	GUEST_TIMEOUT=3000 run -0 guest "export PMCCTL_MODULES=/run/host$BATS_TEST_TMPDIR/modules
		mount -t cgroup2 none /sys/fs/cgroup && mkdir /sys/fs/cgroup/stress &&
		insmod \$PMCCTL_MODULES/pmcctl_delay.ko && stress ${STRESS_SEED:-1} $operations"
	printf '# %s\n' "${lines[@]}" >&3
	between "$operations" "${lines[-1]% *}" 1e9
	between 100 "$(guest cat /sys/module/pmcctl_delay/parameters/delays)" 1e9
	left_nothing_behind
}

@test "probes of what stopping a pass and switching a task call give no report" {
	guest 'set -e; modprobe pmcctl
		pmcctl stat -o /dev/null --per-pass 1 -e branches,branch-misses --tree --by process --probe hrtimer_cancel \
			--probe "_raw_spin_*lock_irq*" --probe "*smp_call_function_queue" --probe "syscall:*" sleep 0.1
		rmmod pmcctl'
}

@test "each allocation of a session can fail, and nothing is lost or left changed" {
	GUEST_TIMEOUT=1800 run -0 guest 'modprobe pmcctl
		cd /sys/kernel/debug/failslab; echo N >ignore-gfp-wait; echo 0 >verbose
		starve && rmmod pmcctl'
	printf '# %s\n' "${lines[@]}" >&3
	left_nothing_behind
}
