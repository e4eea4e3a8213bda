#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# How measurements end: drained pipes, descendants at --duration, signals and failed writes.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $stderr

load ../lib/helpers
load ../lib/counting

UNTIL_RAN='until [ -s /tmp/e/ran ]; do sleep 0.05; done'
# A command that leaves its PID in /tmp/e/ran, and guest text that fails if it is still there.
SLEEPER='sh -c "echo \$\$ >/tmp/e/ran; exec sleep 600"'
IS_GONE='read -r pid </tmp/e/ran && [ ! -e /proc/$pid ]'

setup_file() {
	guest_boot
	guest 'pmcctl load'
}

teardown_file() {
	guest_halt
}

setup() {
	guest 'rm -rf /tmp/e; mkdir /tmp/e'
}

teardown() {
	guest 'pmcctl stop >/dev/null 2>&1; true'
}

@test "input that comes late through a pipe is warned of, whether or not the writer has finished" {
	run -0 --separate-stderr guest "{ $UNTIL_RAN; echo late; } |
		pmcctl stat --json -o - -r 2 sh -c 'echo >/tmp/e/ran; cat >/dev/null'"
	json 'any(.warnings[]; contains("a pipe"))'
	run -0 --separate-stderr guest "rm /tmp/e/ran
		{ $UNTIL_RAN; echo late; until [ -e /tmp/e/out ]; do sleep 0.05; done; } |
		pmcctl stat --json -o /tmp/e/out -r 2 sh -c \
			'[ -s /tmp/e/ran ] || { echo >/tmp/e/ran; read line; }' && cat /tmp/e/out"
	json 'any(.warnings[]; contains("a pipe"))'
}

@test "a pipe that carries nothing is not warned of, whenever it is closed" {
	run -0 --separate-stderr guest "{ $UNTIL_RAN; } |
		pmcctl stat --json -o - -r 2 sh -c 'echo >/tmp/e/ran; cat'"
	json 'all(.warnings[]; contains("a pipe") | not)'
	run -0 --separate-stderr guest 'mkfifo /tmp/e/idle
		pmcctl stat --json -o - -r 2 true <>/tmp/e/idle'
	json 'all(.warnings[]; contains("a pipe") | not)'
}

@test "--duration ends children, orphans and those that ignore SIGTERM, before the next run" {
	guest_with_input 'cat >/tmp/e/family' <<-'END'
		for pid in $(cat /tmp/e/pids); do [ ! -e /proc/$pid ] || echo $pid >>/tmp/e/met; done
		sleep 600 & echo $! >>/tmp/e/pids
		(sleep 600 & echo $! >>/tmp/e/pids)
		(trap '' TERM; exec sleep 600) & echo $! >>/tmp/e/pids
		wait
	END
	run -0 --separate-stderr guest ': >/tmp/e/pids
		pmcctl stat --json -o - -a -r 2 --duration 8 sh /tmp/e/family'
	json 'all(.warnings[]; contains("outlived") | not)'
	[ "$(guest 'wc -l </tmp/e/pids')" = 6 ]
	guest '[ ! -e /tmp/e/met ] && for pid in $(</tmp/e/pids); do [ ! -e /proc/$pid ] || exit; done'
}

@test "--duration spares what an earlier run left, and the children that pmcctl inherited" {
	guest_with_input 'cat >/tmp/e/twice' <<-'END'
		[ ! -s /tmp/e/left ] || exec sleep 600
		sleep 600 >/dev/null 2>&1 & echo $! >/tmp/e/left
	END
	run -0 --separate-stderr guest 'sleep 600 >/dev/null 2>&1 & echo $! >/tmp/e/inherited
		exec pmcctl stat --json -o - -r 2 --duration 8 sh /tmp/e/twice'
	json 'any(.warnings[]; contains("unfinished"))'
	guest 'for pid in $(cat /tmp/e/left /tmp/e/inherited); do
		grep -q "^State:.[^Z]" /proc/$pid/status && kill $pid || exit; done'
}

@test "a report that cannot be written goes to standard error, before the error" {
	run -1 --separate-stderr guest 'pmcctl stat --json -o /dev/full -e l1_miss:u loads miss 500000'
	[[ ${stderr_lines[-1]} == "pmcctl: "*"No space"* ]]
	output=$(sed -n '/^{/,/^pmcctl: /p' <<<"$stderr" | sed '$d')
	within 1 "$(json '.counts[0].count')" 500000
}

@test "an interval that cannot be written ends the command, and what was counted is kept" {
	run -1 --separate-stderr guest 'pmcctl stat -x, -I 500 -o /dev/full -e instructions sleep 600'
	[[ ${stderr_lines[-1]} == "pmcctl: "*"No space"* ]]
	grep -Eq '(^|,)[0-9]+,,instructions,' <<<"$stderr"
}

@test "totals that --reset cleared are not lost with their file" {
	guest 'pmcctl start l1_miss:u && loads miss 500000'
	run -1 --separate-stderr guest 'pmcctl read --reset --json -o /dev/full'
	[[ ${stderr_lines[-1]} == "pmcctl: "*"No space"*"reset all the same" ]]
	output=$(sed -n '/^{/,/^pmcctl: /p' <<<"$stderr" | sed '$d')
	between 500000 "$(json '.counts[0].count')" 5000000
}

@test "a reader that goes away ends the command, without an error" {
	run -141 --separate-stderr guest "set -o pipefail
		env --default-signal=PIPE pmcctl stat -I 100 -o - $SLEEPER | { $UNTIL_RAN; head -1; }"
	[[ $stderr != *"pmcctl: "* ]]
	guest "$IS_GONE"
}

@test "SIGQUIT reaches the command, and the counts are reported" {
	run -131 --separate-stderr guest "ulimit -c 0
		env --default-signal=QUIT pmcctl stat --json -o - $SLEEPER &
		$UNTIL_RAN; kill -QUIT \$!; wait \$!"
	json '.counts[0].count > 0 and any(.warnings[]; contains("interrupted"))'
	guest "$IS_GONE"
}

@test "the command starts with SIGPIPE and SIGQUIT as pmcctl found them" {
	run -0 --separate-stderr guest 'for how in default ignore; do for tool in "" "pmcctl stat"; do
		env --$how-signal=PIPE,QUIT $tool grep -E "^Sig(Blk|Ign)" /proc/self/status | xargs
		done; done'
	[ "${lines[0]}" = "${lines[1]}" ]
	[ "${lines[2]}" = "${lines[3]}" ]
	[ "${lines[0]}" != "${lines[2]}" ]
}

@test "stop says that it wrote no file for another program's session" {
	run -0 --separate-stderr guest "echo old >/tmp/e/out
		pmcctl stat -a >/dev/null & $UNTIL_COUNTING
		pmcctl stop -o /tmp/e/out || exit; wait; cat /tmp/e/out"
	[ "$output" = old ]
	[[ $stderr == *"'/tmp/e/out' was not written"* ]]
}
