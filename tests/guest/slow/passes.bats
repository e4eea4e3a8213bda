#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Passes that cannot be compared with the others: those that overran, and a first that ran cold.
# shellcheck disable=SC2016,SC2154 # jq and the guest expand their text, and run sets $output

load ../lib/helpers
load ../lib/counting

LOADS=1000000

setup_file() {
	guest_boot
	guest_with_input 'pmcctl load; mkdir /tmp/p; cd /tmp/p; bash' <<-END
		cat >tools <<-'EOF'
			cd /tmp/p; : >runs; set -m
			# pause SECONDS stops the last job, as Ctrl-Z does, once it counts.
			pause() { $UNTIL_COUNTING; kill -STOP -\$!; sleep \$1; kill -CONT -\$!; }
			# nap SECONDS is more punctual than starting sleep.
			[ -p never ] || mkfifo never
			nap() { read -rt \$1 <>never; }
			# Not wait -f, which can loop for ever on a job that was stopped.
			finish() { while wait \$!; status=\$?; kill -0 \$! 2>/dev/null; do :; done; return \$status; }
			during() { $UNTIL_COUNTING; "\$@"; finish; }
		EOF
		# Works three times as much in its first run. Its argument is a command for each run.
		cat >cold <<-'EOF'
			echo >>runs; run=\$(wc -l <runs)
			eval "\$1"
			loads hit \$((run == 1 ? 3 * $LOADS : $LOADS))
			exit \$status
		EOF
	END
	PASSES=$(guest 'pmcctl cache --dry-run --json' | jq '.passes | length')
	export PASSES
}

teardown_file() {
	guest_halt
}

# gives STATUS TEXT: TEXT writes a record to standard output.
gives() {
	run "-$1" --separate-stderr guest ". /tmp/p/tools; $2"
	json '{elapsed, warnings}'
}

warns() {
	json "any(.warnings[]; test(\"$1\"))"
}

first_of_two_is_invalid() {
	json '.runs == 2 and .invalid_runs == [1]'
	json '.counts[0] | .runs[0] == null and .runs[1] > 0 and .count == .runs[1]'
}

STAT='pmcctl stat --json -o - -e instructions'

@test "overrun: a run that was paused is in no mean" {
	gives 3 "$STAT -a --duration 2 -r 2 & pause 4; finish"
	first_of_two_is_invalid
	warns 'run 1 .*lasted [4-9][.0-9]* s instead of 2 s'
	json '.pass_duration == 2'
}

@test "overrun: one paused pass of a process leaves no rate" {
	gives 3 'loads hit 100000000000 >/dev/null & busy=$!; trap "kill $busy" EXIT
		pmcctl stat --json -p $busy --duration 1 --per-pass 1 -e l1_hit,l1_miss &
		pause 3; finish'
	json '.metrics.l1_miss_rate == null and [.counts[].status] - ["invalid"] == []'
	warns 'pass 1 .*instead of 1 s'
}

# full COMMAND...: its output is a pipe that is full for the first four seconds after it has begun.
FULL='full() {
	set -o pipefail
	{ head -c 65536 /dev/zero; exec "$@"; } | {
		until grep -qx 0 /proc/sys/kernel/nmi_watchdog; do sleep 0.1; done
		sleep 4; tr -d "\0"
	}
}'

@test "overrun: a slow reader of intervals holds a pass up, with --duration or a command" {
	for end in '--duration 2' 'sleep 2'; do
		run -3 --separate-stderr guest "$FULL
			full pmcctl stat -o - -e instructions -a -I 700 -r 2 $end"
		[[ $output == *"mean of 1 run, without 1 invalid"* ]]
		[[ $output$stderr == *"run 1 "*" instead of "* ]]
	done
}

@test "overrun: a pause spoils a command's run, unless the command alone is counted to its end" {
	for what in '--duration 3 sleep 600' '-a sleep 2'; do
		gives 3 "$STAT -r 2 $what & pause 0.5; finish"
		first_of_two_is_invalid
		warns 'run 1 .*paused'
	done
	gives 0 "$STAT:u -r 2 --duration 100 loads hit $((20 * LOADS)) & pause 1; finish"
	within 1 "$(json '.counts[0].runs[0]')" $((3 * 20 * LOADS))
}

@test "overrun: a suspend spoils a run, even one that ends on time" {
	guest 'echo freezer >/sys/power/pm_test; echo 0 >/sys/module/suspend/parameters/pm_test_delay'
	gives 3 "$STAT -a --duration 3 -r 2 & during eval 'echo mem >/sys/power/state'"
	first_of_two_is_invalid
	warns 'run 1 .*suspended'
}

@test "overrun: a pass that is a little late is taken again, and a short one is not invalid" {
	# A pause of 0.4 s makes a pass of 0.2 s late by 0.2 to 0.4 s.
	gives 0 "$STAT -a --duration 200ms -r 5 & $UNTIL_COUNTING
		kill -STOP \$!; nap 0.4; kill -CONT \$!; finish"
	json '.runs == 5 and .elapsed >= 1 and .elapsed < 1.15'
	gives 0 "$STAT -a --duration 1ms -r 20"
	json '.counts[0].stats.n == 20'
	# Intervals rule out another try, and the pause makes a pass late by 20 to 40 ms.
	gives 0 "$STAT -a --duration 20ms -I 20 -r 50 & $UNTIL_COUNTING
		for _ in 1 2 3 4 5; do
			kill -STOP \$!; nap 0.04; kill -CONT \$!; nap 0.05
		done; finish; [[ \$? = [03] ]]"
	warns 'the passes lasted from'
}

# cold STATUS OPTIONS [COMMAND]
cold() {
	gives "$1" "pmcctl cache --all-user --json -o - $2 sh cold '$3'"
}

ran() {
	[ "$(guest 'wc -l </tmp/p/runs')" = "$1" ]
}

# The shell and its commands make loads of their own.
first_pass_made() {
	between "$1" "$(json '.counts[] | select(.role == "all_loads") | .runs[0] // .count')" \
		$(($1 + LOADS / 2))
}

@test "cold: cache runs a cold first pass again, once, and says so" {
	cold 0 '-r 2'
	ran $((2 * PASSES + 1))
	first_pass_made $LOADS
	json '.same_work.verdict != "violated" and .untrustworthy == [] and .warmups == 1'
	warns 'cold.*was run again'
	cold 0 '' "[ \$run -le $PASSES ] || run=1"
	ran $((PASSES + 1))
	json '.same_work.verdict == "violated"'
}

@test "cold: a command that always exits with 1 is run again too, and reads its file again" {
	gives 1 'echo 1 >one; pmcctl cache --all-user --json -o - sh cold "read status" <one'
	first_pass_made $LOADS
}

@test "cold: an even command, a warm-up and stat have no extra pass" {
	cold 0 '' 'run=2'
	ran "$PASSES"
	cold 0 '--warmup 1' 'run=$((run - 1))'
	ran $((PASSES + 1))
	gives 0 'pmcctl stat --json -o - --all-user --per-pass 1 -e instructions,l1_hit,l1_miss sh cold'
	ran 2
	warns '--warmup 1'
}

@test "cold: the first pass stays if it had the pipe's input, or its intervals are out" {
	gives 0 'echo text | pmcctl cache --all-user --json -o - sh cold "read line"'
	ran "$PASSES"
	first_pass_made $((3 * LOADS))
	warns 'a pipe'
	cold 0 '-I 100'
	ran "$PASSES"
	first_pass_made $((3 * LOADS))
	warns 'cold.*--warmup 1'
}

@test "cold: the first reading is kept if the extra pass fails or is interrupted" {
	for ending in '7 exit 7' '137 kill -9 $$' '143 kill $PPID; exec sleep 600'; do
		cold "${ending%% *}" '' "[ \$run -le $PASSES ] || { ${ending#* }; }"
		first_pass_made $((3 * LOADS))
		json ".passes == $PASSES and .warmups == 0 and .same_work.verdict == \"violated\""
		warns 'cold.*is kept'
	done
	cold 137 '-r 3' "[ \$run -le $PASSES ] || kill -9 \$\$"
	ran $((PASSES + 1))
	json '.runs == 1'
	warns 'only run 1 of 3'
}
