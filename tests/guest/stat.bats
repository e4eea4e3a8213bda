#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# pmcctl stat and cache: each target and option, user regions, and every way of ending.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $stderr

load lib/helpers
load lib/counting

SIX=l1_hit:u,l1_miss:u,l2_hit:u,l2_miss:u,l3_hit:u,l3_miss:u

setup_file() {
	guest_boot
	guest 'pmcctl load'
}

teardown_file() {
	guest_halt
}

# stat STATUS ARGUMENTS: leaves the record in $output.
stat() {
	run "-$1" --separate-stderr guest "pmcctl stat --json -o - ${*:2}"
}

@test "threads and children are counted, a noisy neighbour is not, and perf agrees" {
	run -0 --separate-stderr guest 'taskset -c 0 loads hit 9999999999 & first=$!
		taskset -c 1 loads hit 9999999999 & second=$!
		pmcctl stat --json -o - -e l1_hit:u,instructions:u loads -f 2 -t 3 -m hit 400000
		perf stat -x, -e r01d1:u loads -f 2 -t 3 -m hit 400000
		kill $first $second'
	within 1 "$(json '.counts[0].count')" 2400000
	within 1 "$(json '.counts[0].count')" "$(perf_count r01d1:u)"
	within 1 "$(json '.counts[1].count')" 7200000
	json '.counts[0].per_cpu | length == 2 and all(.[]; . > 500000)'
}

@test "-p counts the threads that a process has, until it ends, and perf agrees" {
	stopped='loads -w -t 3 miss 300000 & pid=$!
		until grep -q "^State:.T" /proc/$pid/status; do sleep 0.05; done'
	run -0 --separate-stderr guest "$stopped
		pmcctl stat --json -e l1_miss:u -p \$pid & $UNTIL_COUNTING; kill -CONT \$pid; wait \$!
		$stopped
		perf stat -x, -e r08d1:u -p \$pid sh -c \"kill -CONT \$pid
			while grep -qs '^State:.[^Z]' /proc/\$pid/status; do sleep 0.1; done\""
	within 1 "$(json '.counts[0].count')" 900000
	within 1 "$(json '.counts[0].count')" "$(perf_count r08d1:u)"
	json '.target | startswith("process ")'
	refused 1 "no process 4000000" "" 'pmcctl stat -p 4000000'
}

@test "user regions count their own thread, across sleeps, moves and passes" {
	stat 0 "-e $SIX loads -f 2 -t 2 -r 2 -m hit 400000"
	json '.regions | length == 1 and .[0].source == "user" and .[0].name == "work"'
	json '.regions[0] | .calls == 8 and .dropped == 0 and all(.counts[]; .calls == 8)'
	within 1 "$(json '.regions[0].counts[0].sum')" 3200000
	within 1 "$(json '.regions[0].counts[0].min')" 400000
	within 1 "$(json '.regions[0].counts[0].max')" 400000
}

@test "the overhead is what an empty user region counts" {
	stat 0 '-e instructions:u loads -r 100 hit 0'
	json '.regions[0].counts[0] | .overhead > 0 and .min >= .overhead and .min < .overhead + 20'
}

@test "the library's examples count what they claim, and its session keeps its promises" {
	for name in regions session; do
		cc -O2 -I"$TOP/userspace/lib/include" "$TOP/userspace/lib/example/$name.c" \
			-L"$TOP/build/lib" -Wl,-rpath,"$TOP/build/lib" -lpmcctl \
			-o "$TOP/build/guest/example-$name"
	done
	run -0 --separate-stderr guest 'pmcctl stat --json -o - -e all_loads:u \
		sh -c "build/guest/example-regions >/dev/null"'
	json '[.regions[].name] == ["by_rows", "by_columns"]'
	# That has room for the second reading of a call that was preempted, but not for the dynamic linker.
	json 'all(.regions[].counts[0]; .sum >= 512 * 512 and .sum < 512 * 512 + 40)'
	run -0 --separate-stderr guest build/guest/example-session
	within 1 "${lines[0]%% *}" 1000000
	guest own-session
}

@test "input, output and status pass through, and JSON is alone on standard error" {
	run -7 --separate-stderr guest 'echo hello | pmcctl stat --json sh -c "cat; exit 7"'
	[ "$output" = hello ]
	output=$stderr json '[.counts[].event] == ["instructions", "cycles", "l1_hit", "l1_miss"]'
	run -139 guest 'pmcctl stat sh -c "kill -SEGV \$\$"'
	[[ $output == *"signal 11"* && $output == *"Counts for"*"kill -SEGV"* ]]
}

@test "the command inherits the handle, and nothing else of ours" {
	run -0 --separate-stderr guest 'pmcctl stat -o /tmp/out ls -l /proc/self/fd/'
	[ "$(grep -c -e pmcctl -e anon_inode -e socket -e /tmp/ <<<"$output")" = \
		"$(($(guest 'ls -l /proc/self/fd/' | grep -c -e pmcctl -e socket -e /tmp/) + 1))" ]
	[[ $output != *"/dev/pmcctl"* ]]
	run -0 --separate-stderr guest 'for tool in "" "pmcctl stat"; do
		$tool grep -E "^Sig(Blk|Ign)" /proc/self/status | xargs; done'
	[ "${lines[0]}" = "${lines[1]}" ]
}

@test "a command that cannot run gives no counts, and spares the output file" {
	refused 127 "cannot run 'no-such'" "" 'echo old >/tmp/out; pmcctl stat -o /tmp/out no-such'
	[ "$(guest 'cat /tmp/out')" = old ]
	run -126 guest 'pmcctl stat /etc/passwd'
}

@test "Ctrl-C reports what was counted" {
	run -130 guest 'rm -f /tmp/ran; { until [ -e /tmp/ran ]; do sleep 0.05; done; printf "\3"; } |
		env --default-signal=INT script -qec "exec pmcctl stat --json -o /tmp/out -e l1_miss:u \
		sh -c \"loads miss 500000; : >/tmp/ran; exec sleep 60\"" /dev/null'
	run -0 guest 'cat /tmp/out'
	between 500000 "$(json '.counts[0].count')" 550000
	json 'any(.warnings[]; contains("interrupted"))'
	run -130 --separate-stderr guest "pmcctl stat -a --json & $UNTIL_COUNTING; kill -INT \$!; wait \$!"
	json '.counts[0].count > 0 and .warnings == []'
}

@test "an interrupted run is not averaged with whole ones" {
	guest 'echo 0 >/tmp/n'
	stat 143 '-r 5 -e l1_miss:u sh -c "read n </tmp/n; echo \$((n + 1)) >/tmp/n
		[ \$n = 2 ] || exec loads miss 300000; kill \$PPID; exec sleep 60"'
	json '(.counts[0].runs | length == 2) and any(.warnings[]; contains("run 3 of 5"))'
	within 5 "$(json '.counts[0].count')" 300000
}

@test "kill -9 frees the counters and the watchdog, while the command lives on" {
	run -0 --separate-stderr guest "rm -f /tmp/ran /tmp/go /tmp/done
		pmcctl stat sh -c ': >/tmp/ran; until [ -e /tmp/go ]; do sleep 0.05; done
			loads -r 2 hit 10; echo \$? >/tmp/done' &
		until [ -e /tmp/ran ]; do sleep 0.05; done; kill -9 \$!; $UNTIL_WATCHDOG
		perf stat -x, -e instructions:u loads hit 1000000
		pmcctl stat --json -o - sh -c ': >/tmp/go; until [ -s /tmp/done ]; do sleep 0.05; done'"
	within 1 "$(perf_count instructions:u)" 3000000
	json '.regions == []'
	[ "$(guest 'cat /tmp/done')" = 0 ]
}

@test "-a and -C count CPUs, not the command" {
	stat 0 '-a -e l1_miss:u taskset -c 1 loads miss 500000'
	between 500000 "$(json '.counts[0].per_cpu["1"]')" 550000
	stat 0 '-C 0 -e l1_miss:u taskset -c 1 loads miss 500000'
	json '.counts[0] | .count < 50000 and (.per_cpu | keys == ["0"])'
}

@test "-r keeps every run, --warmup none, and each run gets the input file" {
	stat 0 '-r 3 --warmup 2 -e l1_miss:u sh -c "head -1 >>/tmp/heads; loads miss 400000" </etc/passwd'
	json '.counts[0].runs | length == 3 and all(.[]; . >= 400000 and . < 450000)'
	[ "$(guest 'cut -d: -f1 /tmp/heads | xargs')" = "root root root root root" ]
}

@test "-I gives intervals that add up to the total" {
	stat 0 '-I 20 -e l1_miss:u sh -c "loads miss 200000; sleep 0.1; loads miss 200000"'
	json '.counts[0] | (.intervals | length > 3) and (.intervals | add) == .count'
}

@test "-x has perf's columns, and %h in -o is the host" {
	run -0 --separate-stderr guest 'pmcctl stat -x, -e l1_miss:u loads miss 500000'
	within 1 "$(perf_count l1_miss:u)" 500000
	guest 'pmcctl stat -o /tmp/%h.txt true && grep -q instructions "/tmp/$(uname -n).txt"'
}

@test "events that do not fit are counted in whole passes, as --dry-run says" {
	run -0 --separate-stderr guest "pmcctl stat --dry-run --json --per-pass 2 -e $SIX touch /tmp/dry &&
		test ! -e /tmp/dry"
	json '[.passes[] | length] == [2, 2, 2]'
	stat 0 "--per-pass 2 -e $SIX sh -c 'echo >>/tmp/passes; exec loads miss 500000'"
	[ "$(guest 'wc -l </tmp/passes')" = 3 ]
	json 'all(.counts[]; .status == "counted")'
	within 1 "$(json '.counts[1].count')" 500000
}

@test "without a command, passes take turns for --duration, and the report says so" {
	refused 2 "2 passes" "--duration" "pmcctl stat -a -e $SIX"
	run -0 --separate-stderr guest "pmcctl stat -a --duration 50ms -e $SIX"
	[[ $output == *"in turn"* ]]
}

@test "--duration ends a command that outlasts it" {
	stat 0 '--duration 100ms sleep 600'
	json 'any(.warnings[]; contains("unfinished"))'
}

@test "--all-user and --all-kernel split the count" {
	stat 0 '--all-user -e instructions loads hit 1000000'
	within 1 "$(json '.counts[0].count')" 3000000
	stat 0 '--all-kernel -e l1_miss loads miss 1000000'
	between 1 "$(json '.counts[0].count')" 200000
	refused 2 "would count nothing" "" 'pmcctl stat --all-user -e cycles:k true'
}

@test "--no-prefetch holds for the session, and is in the record" {
	run -0 --separate-stderr guest 'pmcctl stat --no-prefetch --json rdmsr -a 0x1a4; rdmsr -a 0x1a4'
	[ "${lines[*]}" = "f f 0 0" ]
	output=$stderr json '.machine.prefetchers == false'
}

@test "tasks beyond --max-tasks make the counts invalid" {
	stat 3 '--max-tasks 2 loads -t 8 hit 1000'
	json 'all(.counts[]; .status == "invalid" and .count == null)'
	json 'any(.warnings[]; contains("--max-tasks"))'
}

@test "cache puts a chase at its level, for the program and for its region" {
	run -0 --separate-stderr guest 'pmcctl cache --all-user --json -o - loads -r 1 chase 300000 1048576'
	json '.metrics.l1_miss_rate > 0.95 and .metrics.l2_miss_rate > 0.95'
	json '.metrics.l3_miss_rate < 0.05 and all(.checks[]; .verdict != "violated")'
	within 1 "$(json '.regions[0].counts[] | select(.event == "l1_miss:u") | .sum')" 300000
}
