#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Sessions on a shared machine: other users, races, many tasks, full disks and foreign counters.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $stderr

load ../lib/helpers
load ../lib/counting

setup_file() {
	guest_boot
	guest 'pmcctl load; chmod 666 /dev/pmcctl'
}

teardown_file() {
	guest_halt
}

teardown() {
	guest 'pmcctl stop >/dev/null 2>&1; true'
}

@test "10,000 children pass through a table of 64 tasks, and memory stays the same" {
	read -r before after tasks lost < <(guest 'task-memory children 10000 64')
	[ "$after" = "$before" ]
	between 1 "$tasks" 3
	[ "$lost" = 0 ]
}

@test "2,000 live threads are all followed, in under 1 KiB each" {
	read -r small _ < <(guest 'task-memory threads 0 48')
	read -r _ large tasks lost < <(guest 'task-memory threads 2000 2048')
	[ "$tasks $lost" = "2001 0" ]
	between 1 $(((large - small) / 2000)) 1024
}

@test "one user can neither stop nor reset another's session, and root can" {
	guest "$NOBODY pmcctl start cycles"
	refused 1 "another user: nobody" "root" "$DAEMON pmcctl stop"
	refused 1 "another user" "--reset" "$DAEMON pmcctl read --reset"
	guest "$DAEMON pmcctl read && pmcctl stop"
}

@test "a user counts their own command, but no other's process, and gets no privileged option" {
	run -0 --separate-stderr guest "$NOBODY pmcctl stat --json -o - -e l1_miss:u loads miss 500000"
	within 1 "$(json '.counts[0].count')" 500000
	refused 1 "may not trace" "root" "$NOBODY pmcctl stat -p 1 --duration 1"
	refused 1 "CAP_SYS_ADMIN" "root" "$NOBODY pmcctl stat --no-prefetch true"
	refused 1 "CAP_SYS_ADMIN" "root" "$NOBODY pmcctl stat --max-regions 4097 true"
}

@test "stop ends another program's session, which reports that" {
	guest 'pmcctl unload && pmcctl load && chmod 666 /dev/pmcctl'
	run -1 --separate-stderr guest "pmcctl stat -a --json & $UNTIL_COUNTING
		pmcctl read; pmcctl stop; wait \$!"
	json 'any(.warnings[]; contains("pmcctl stop"))'
	[[ $stderr == *"only to its own program"*"stopped the session of root"* ]]
}

@test "of starts that race, one wins, and read describes that one" {
	for _ in 1 2 3 4 5; do
		run -0 --separate-stderr guest 'for event in l1_hit l1_miss l2_hit l2_miss; do
			pmcctl start $event && echo $event & done; wait'
		winner=$output
		[ "$(grep -c "already running" <<<"$stderr")" = 3 ]
		run -0 guest 'pmcctl stop --json'
		[ "$(json '.counts[].event')" = "$winner" ]
	done
}

@test "a full disk fails -o, and loses neither the old file nor the totals" {
	guest 'mkdir /tmp/full; mount -t tmpfs -o size=4k none /tmp/full; echo old >/tmp/full/out'
	run -1 guest 'pmcctl stat -o /tmp/full/out true'
	[[ $output == *"No space"* ]]
	run -1 guest 'pmcctl start cycles; pmcctl stop -o /tmp/full/out'
	[ "$(guest 'cat /tmp/full/*; ls -A /tmp/full')" = $'old\nout' ]
	run -0 --separate-stderr guest 'pmcctl read --json'
	json '.counts[0].count > 0'
}

@test "a counter that was left enabled is avoided and named, or taken over by --force" {
	guest 'wrmsr -a 0x187 0x4300c0'
	run -0 --separate-stderr guest 'pmcctl stat --json -o - -e l1_hit,l1_miss,l2_hit,l2_miss true'
	json '.passes == 2 and any(.warnings[]; endswith("left alone: counter 1"))'
	refused 1 "do not fit" "--force" 'pmcctl start l1_hit l1_miss l2_hit l2_miss'
	run -0 --separate-stderr guest 'pmcctl start --force l1_hit l1_miss l2_hit l2_miss &&
		pmcctl stop --json'
	json 'any(.warnings[]; endswith("taken over: counter 1"))'
	guest 'wrmsr -a 0x187 0'
}

@test "a probe is a region of every pass, and its overhead can be taken off" {
	run -0 --separate-stderr guest 'pmcctl stat --json -o - --probe __do_sys_sync --per-pass 1 \
		-e instructions,l1_hit,l1_miss sh -c "sync; sync; sync"'
	json '.regions[0] | .source == "probe" and .calls == 3 and all(.counts[]; .calls == 3)'
	json '.regions[0].counts[0] | .overhead > 0 and .min > .overhead'
	run -0 guest 'pmcctl stat --subtract-overhead -e instructions loads -r 1 hit 10'
	[[ $output == *subtracted* ]]
}

@test "a function that cannot be probed is explained" {
	refused 1 "no function 'vfs_raed'" "vfs_read" 'pmcctl start --probe vfs_raed cycles'
	refused 1 "inlined" "" 'pmcctl start --probe list_add_tail_rcu cycles'
	refused 1 "pmcctl's own" "" 'pmcctl start --probe pmc_region_end_v1 cycles'
	guest 'cut -d" " -f2- /proc/kallsyms' | sed -n 's/^[tT] \([^\t]*\)$/\1/p' | sort \
		>"$BATS_TEST_TMPDIR/names"
	name=$(uniq -d "$BATS_TEST_TMPDIR/names" | grep -m1 '^[a-z_]*$')
	refused 1 "ambiguous" "" "pmcctl start --probe $name cycles"
	name=$(sed -n 's/\.isra\.0$//p' "$BATS_TEST_TMPDIR/names" |
		grep -m1 -vxFf "$BATS_TEST_TMPDIR/names")
	refused 1 "renamed" "$name.isra.0" "pmcctl start --probe $name cycles"
}

@test "cache shows progress on a terminal, and takes --stores, --per-pass and --plot" {
	run -0 guest 'script -qec "pmcctl cache --stores --plot /tmp/c.svg loads miss 100000" /dev/null &&
		grep -c "<svg" /tmp/c.svg'
	[[ $output == *"pass 2 of"* && $output == *[Ss]tore* ]]
	run -0 --separate-stderr guest 'pmcctl cache --per-pass 2 --dry-run --json'
	json '[.passes[:3][] | . - ["instructions"] | sort] ==
		[["l1_hit", "l1_miss"], ["l2_hit", "l2_miss"], ["l3_hit", "l3_miss"]]'
}

@test "with SMT on, the erratum is named, and --per-core adds up the siblings" {
	guest_boot --smt --smp 4
	run -0 --separate-stderr guest 'pmcctl start l1_miss:u && pmcctl stop --json'
	json 'any(.warnings[]; contains("HSD29"))'
	run -0 --separate-stderr guest 'pmcctl stat -a -x, --per-core -e instructions:u \
		sh -c "taskset -c 0 loads hit 9000000; taskset -c 1 loads hit 9000000"'
	[ "$(grep -c instructions:u <<<"$stderr")" = 2 ]
	within 5 "$(grep -m1 instructions:u <<<"$stderr" | cut -d, -f2)" 54000000
}

@test "on a hybrid, a moving task and its region are counted apart on each core type" {
	guest_boot --cpu meteorlake
	run -0 --separate-stderr guest 'pmcctl stat --json -o - -e l1_hit:u loads -r 1 -m hit 2000000'
	json '[.counts[].core_type] == ["core", "atom"] and .regions[0].calls == 1'
	for type in 0 1; do
		within 1 "$(json ".counts[$type].count")" 1000000
		within 1 "$(json ".regions[0].counts[$type].sum")" 1000000
	done
	run -0 --separate-stderr guest 'pmcctl start -C 1 l1_hit && pmcctl stop --json'
	json '[.counts[].core_type] == ["atom"]'
}
