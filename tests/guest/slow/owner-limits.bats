#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Parts and targets in their harder cases, and top.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154

load ../lib/helpers
load ../lib/module
load ../lib/counting
load ../lib/owners

setup_file() {
	boot_with_applications
}

teardown_file() {
	guest_halt
}

teardown() {
	end_any_session
}

# Guest text that starts "loads -w ..." and waits until it has stopped itself: stopped ARGUMENTS
stopped() {
	echo "loads -w $* & until grep -q '^State:.T' /proc/\$!/status; do sleep 0.05; done"
}

@test "each thread has its counts and its user regions, also on several CPUs" {
	stat_json "-e all_loads:u --per-thread -- loads -m -t 3 -r 2 hit $N"
	json '[.parts[].kind] == ["thread", "thread", "thread"] and ([.parts[].id] | unique | length == 3)'
	for n in 0 1 2; do
		within 2 "$(json ".parts[$n].counts[0].count")" $((2 * N))
		within 1 "$(region work ".parts[$n].counts[0].sum")" $((2 * N))
	done
	parts_add_up
}

@test "a command's processes are the same parts in every pass and run, and have rates" {
	guest 'cp "$(command -v loads)" /tmp/misser'
	run -0 --separate-stderr guest "pmcctl cache --json -o - --all-user --by process -r 2 -- \
		sh -c 'loads hit $((N / 2)); /tmp/misser miss $((N / 2)); true'"
	[ "$(json '[.parts[].name] | sort | join(" ")')" = 'loads misser sh' ]
	between 0 "$(part loads .metrics.l1_miss_rate)" 0.01
	between 0.9 "$(part misser .metrics.l1_miss_rate)" 1
	between 0 "$(part misser .metrics.l2_miss_rate)" 0.02
	parts_add_up
}

@test "a thread that is never switched out is counted, through a reset and a move" {
	run -0 --separate-stderr guest "taskset -pc 0 \$\$ >&2
		taskset -c 1 chrt -f 1 loads hit 100000000000 & trap 'kill \$!' EXIT
		until grep -qx loads /proc/\$!/comm; do sleep 0.05; done; sleep 0.5
		pmcctl start -C 1 --by comm all_loads:u >&2; pmcctl read --reset >&2; pmcctl stop --json
		pmcctl start -C 1 --by cgroup all_loads:u >&2
		echo \$! >/sys/fs/cgroup/job2/cgroup.procs; sleep 0.1
		pmcctl stop --json -o /tmp/moved.json"
	json '[.parts[] | select(.counts[0].count > 0) | .name] == ["loads"] and .counts[0].count > 1e5'
	parts_add_up
	run -0 guest 'cat /tmp/moved.json'
	between 100000 "$(part /job2 '.counts[0].count')" 1e12
}

@test "a thread that moves after calling user regions gets a warning, and its later calls the new part" {
	run -0 --separate-stderr guest "pmcctl start --by cgroup all_loads:u >&2
		loads -r 100000000 hit 1000 & sleep 1; echo \$! >/sys/fs/cgroup/job2/cgroup.procs; sleep 0.2
		pmcctl read --reset --json -o /tmp/moved.json; pmcctl stop --json; kill \$!"
	[ "$(region work '[.parts[].name] | join(" ")')" = /job2 ]
	[[ $(json .warnings) != *'changed its name'* ]]
	guest 'grep -q "changed its name or cgroup" /tmp/moved.json'
}

@test "what does not fit in the table is under other, with a warning, and still adds up" {
	stat_json "-e all_loads:u --by process --max-parts 2 -- taskset -c 0 loads -f 8 -r 1 hit $((N / 10))"
	[[ $(json .warnings) == *"table of parts was full"*"--max-parts"* ]]
	[ "$(json '[.parts[] | select(.kind == "process")] | length')" = 2 ]
	between $((6 * N / 10)) "$(part other '.counts[0].count')" $((7 * N / 10))
	[ "$(region work .calls)" = 8 ]
	parts_add_up
}

@test "-p takes a list and lasts until the last has ended, and -t counts only that thread" {
	run -0 --separate-stderr guest "$(stopped hit "$N"); first=\$!; $(stopped -r 1 hit $((4 * N))); second=\$!
		pmcctl stat --json -e all_loads:u -p \$first,\$second & $UNTIL_COUNTING
		kill -CONT \$first; wait \$first; kill -CONT \$second; wait"
	within 1 "$(json '.counts[0].count')" $((5 * N))
	within 1 "$(region work '.counts[0].sum')" $((4 * N))
	run -0 --separate-stderr guest "$(stopped -t 3 -r 1 hit "$N"); process=\$!
		thread=\$(ls /proc/\$process/task | grep -vx \$process | head -n 1)
		pmcctl stat --json -e all_loads:u -t \$thread & $UNTIL_COUNTING
		kill -CONT \$process; wait"
	between "$N" "$(json '.counts[0].count')" $((N + N / 20))
	has_part target work 1 "$N"
	has_part other work 2 $((2 * N))
}

@test "targets that are not there are refused, and a user gets parts only of their own tasks" {
	refused 1 'no process 999999' '' 'pmcctl stat -p 1,999999'
	refused 1 'no thread 999999' '' 'pmcctl stat -t 999999'
	refused 1 'cgroup /sys/fs/cgroup/job3' '/proc/PID/cgroup' 'pmcctl stat -G job3 true'
	refused 1 'not a cgroup' '' 'pmcctl stat -G ../../../tmp true'
	guest 'chmod 666 /dev/pmcctl'
	refused 1 CAP_SYS_ADMIN root "$NOBODY pmcctl stat -a --by process true"
	refused 1 CAP_SYS_ADMIN root "$NOBODY pmcctl stat -G job1 true"
	refused 1 'may not trace' root "$NOBODY sh -c 'pmcctl stat -p \$\$,1 true'"
	guest 'pmcctl start --by process cycles'
	refused 1 'another user that has --by' root "$NOBODY pmcctl read"
	guest 'pmcctl stop >/dev/null'
	run -0 --separate-stderr guest "$NOBODY pmcctl stat --json -o - --by process true"
	[ "$(json '[.parts[].name] | join(" ")')" = true ]
}

@test "top prints blocks that lead with the process, cgroup or region that misses most" {
	guest "sh -c '$(join job2); exec loads -r 1000000 miss 10000' & echo \$! >/tmp/pid"
	run -0 guest 'pmcctl top -I 700 --duration 1.4'
	[ "$(grep -c '^Counts for all CPUs.*emulated' <<<"$output")" = 2 ]
	[ "$(grep -A 1 '^part' <<<"$output" | grep -c "^process *$(guest cat /tmp/pid)  loads ")" = 2 ]
	[[ $output != *$'\e'* && $output != *$'\nother'* ]]
	run -0 guest 'pmcctl top --by cgroup --duration 0.5'
	grep -A 1 '^part' <<<"$output" | grep '^cgroup .* /job2 '
	run -0 guest 'pmcctl top --by region -p $(cat /tmp/pid) --duration 0.5; kill $(cat /tmp/pid)'
	grep -A 1 '^region' <<<"$output" | grep '^work '
}

# on_terminal KEYS SIGNAL: runs top on a terminal, and leaves all that it wrote in $output.
on_terminal() {
	run -0 guest "rm -f /tmp/keys /tmp/screen; mkfifo /tmp/keys; exec 3<>/tmp/keys
		TERM=xterm script -qfc 'stty -g >/tmp/before; pmcctl top -I 200; stty -g >/tmp/after' /tmp/screen <&3 >/dev/null &
		until grep -qs 'q quits' /tmp/screen; do sleep 0.1; done
		printf '$1' >&3; [ -z '$2' ] || pkill -$2 -x pmcctl
		wait; cmp /tmp/before /tmp/after && cat /tmp/screen"
	# It has left the alternate screen, and shows the cursor.
	[[ ${output##*$'\e[?1049h'} == *$'\e[?1049l'* && ${output##*$'\e[?25l'} == *$'\e[?25h'* ]]
}

@test "top sorts by a key, and restores the terminal however it ends" {
	guest "pmcctl top --duration 0.1 --sort ipc | grep -q 'by ipc'"
	on_terminal '<<<q' ''
	[[ $output == *'by l1_miss'* ]]
	on_terminal '\003' ''
	on_terminal '' TERM
	on_terminal '' USR1
	# It has let go of the counters.
	guest 'pmcctl stat -o /dev/null true'
}

@test "10,000 short-lived processes each have a part, and ten times as many need no more memory" {
	GUEST_TIMEOUT=3000 run -0 --separate-stderr guest 'set -e; pmcctl start --by process instructions >&2
		task-memory spawn 10000; device memory; pmcctl read --json -o /tmp/record'"
		task-memory spawn ${MORE_PROCESSES:-90000}; device memory; pmcctl stop --json -o /tmp/long"
	echo "# ${lines[0]} bytes" >&3
	[ "${lines[0]}" = "${lines[1]}" ]
	run -0 guest 'cat /tmp/record'
	[ "$(json '[.parts[] | select(.name == "task-memory")] | length')" = 10001 ]
	json 'all(.parts[]; .kind != "other")'
	parts_add_up
	run -0 guest 'cat /tmp/long'
	parts_add_up
}
