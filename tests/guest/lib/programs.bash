# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the tests of user regions share. Load it after helpers and module.
# shellcheck shell=bash disable=SC2016,SC2034

RDPMC=/sys/devices/cpu/rdpmc

# measured STATUS ARGUMENTS: pmcctl stat, leaving its record in $output. The command's own output
# goes to /tmp/out.
measured() {
	run "-$1" --separate-stderr guest "pmcctl stat --json -o /tmp/record $2 >/tmp/out
		status=\$?; cat /tmp/record; exit \$status"
}

# has_work CALLS WAY [DROPPED]: each call of lives's region made its 1,000 loads, and few more.
has_work() {
	[ "$(region work '"\(.calls) \(.dropped) \(.read_by)"')" = "$1 ${3-0} $2" ]
	between 1000 "$(region work '.counts[0].min')" 1060
	between $(($1 * 1000)) "$(region work '.counts[0].sum')" $(($1 * 1100 + 2000))
}

# serve [PREFIX [MODE]]: starts "lives serve", whose process is then in /tmp/server.
serve() {
	guest "rm -f /tmp/ask /tmp/answer; mkfifo -m 666 /tmp/ask /tmp/answer
		${1-} lives ${2-serve} >/dev/null 2>&1 & echo \$! >/tmp/server; $(ask 0)" >/dev/null
}

# Guest text that has the server make so many calls, and prints whether it has rdpmc.
ask() {
	echo "echo $1 >/tmp/ask; timeout 20 head -1 /tmp/answer"
}

end_programs() {
	guest 'pkill -9 -x lives; pidwait -x lives; pmcctl stop >/dev/null 2>&1; true'
}
