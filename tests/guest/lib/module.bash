# SPDX-License-Identifier: GPL-2.0-only OR MIT
# What the tests of the kernel module share. Load it after helpers.
# shellcheck shell=bash

# region NAME FILTER
region() {
	json ".regions[] | select(.name == \"$1\") | $2"
}

# Guest text that runs a scenario of pmcctl_test.ko: scenario NAME CALLS AMOUNT
scenario() {
	echo "echo $* >/proc/pmcctl_test"
}

# counting START_ARGUMENTS GUEST_TEXT: runs the text in a session, and leaves
# its record in $output.
counting() {
	run --separate-stderr -0 guest "set -e; pmcctl start $1 >&2; $2; pmcctl stop --json"
}

end_any_session() {
	guest 'pmcctl stop >/dev/null 2>&1; true'
}
