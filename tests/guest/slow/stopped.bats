#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Ending a measurement whose command, or a descendant of it, is stopped.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $output

load ../lib/helpers

setup_file() {
	guest_boot --no-memory-events
	# victim SIGNAL stops itself, and notes which signal it gets to handle. stubborn never gives in.
	guest_with_input 'pmcctl load; mkdir /tmp/s; cd /tmp/s; bash' <<-'END'
		cat >victim <<-'EOF'
			for name in INT TERM HUP QUIT; do trap "echo $name >got; exit" $name; done
			echo $$ >pid; kill -$1 $$; while :; do sleep 0.1; done
		EOF
		echo 'trap "" INT TERM; echo $$ >pid; while :; do kill -STOP $$; done' >stubborn
		echo 'trap : INT TERM HUP QUIT; sh "$@"; :' >parent
		cat >tools <<-'EOF'
			cd /tmp/s; rm -f pid got; ulimit -c 0
			# The kernel drops a terminal's stop signals in an orphaned process group.
			set -m
			STAT='env --default-signal pmcctl stat -o /dev/null -e instructions'
			until_stopped() {
				until [ -s pid ] && read -r _ _ state _ </proc/$(<pid)/stat && [ $state = T ]
				do sleep 0.05; done
			}
			# A measurement that is stuck is killed, and so gives 137.
			finish() {
				for ((SECONDS = 0; SECONDS < 15;)); do [ -e /proc/$! ] || break; sleep 0.1; done
				[ ! -e /proc/$! ] || kill -9 $! $(<pid)
				wait $!
				echo $? $(cat got 2>/dev/null) $(</proc/sys/kernel/nmi_watchdog)
				rm -f pid got
			}
			press() {
				mkfifo keys; exec 8<>keys; rm keys
				script -qec "exec $STAT $2" /dev/null <&8 >/dev/null &
				until_stopped; printf "$1" >&8; finish
			}
		EOF
	END
}

teardown_file() {
	guest_halt
}

# gives TEXT LINE...: each LINE has a status, the signal that was handled, and the watchdog's setting.
gives() {
	run -0 --separate-stderr guest ". /tmp/s/tools; $1"
	diff <(printf '%s\n' "${@:2}") - <<<"$output"
}

@test "each signal from kill reaches a command that is stopped, however it was" {
	gives 'for pair in STOP:INT TSTP:TERM TTIN:HUP TTOU:QUIT; do
		$STAT sh victim ${pair%:*} & until_stopped; kill -${pair#*:} $!; finish; done' \
		'130 INT 1' '143 TERM 1' '129 HUP 1' '131 QUIT 1'
}

@test "a signal to the process group reaches a stopped descendant that the command waits for" {
	gives '$STAT sh parent victim TSTP & until_stopped; kill -TERM -- -$!; finish' '143 TERM 1'
}

@test "a terminal's keys reach a stopped command or descendant" {
	gives 'press "\3" "sh victim STOP"; press "\34" "sh parent victim STOP"' '130 INT 1' '131 QUIT 1'
}

@test "Ctrl-C reaches a command that left the process group, and stopped on reading the terminal" {
	gives 'echo "echo \$\$ >pid; read line" >reader
		press "\3" "perl -e \"setpgrp; exec qw(sh reader)\""' '130 1'
}

@test "what only stops again is killed" {
	gives '$STAT sh parent stubborn & until_stopped; kill -TERM $!; finish' '143 1'
}

@test "at the end of --duration, stopped processes get to handle SIGTERM" {
	gives '$STAT --duration 3 sh parent victim STOP & finish' '0 TERM 1'
}

@test "when the reader of -I goes away, a stopped command gets to handle SIGTERM" {
	gives '$STAT -I 100 -o - sh victim STOP > >(until_stopped) & finish' '141 TERM 1'
}
