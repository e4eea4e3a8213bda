#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The modules build at W=1, with no warning, for every kernel.

load ../lib/helpers

builds() {
	"$TOP/scripts/vm" --kernel "$1" --build
	[[ $(/sbin/modinfo -F vermagic "$TOP/build/vm/$1/modules/pmcctl.ko") == "${1%-rt}".* ]]
}

@test "the modules build for 5.10" {
	builds 5.10
}

@test "the modules build for 6.1" {
	builds 6.1
}

@test "the modules build for 6.12" {
	builds 6.12
}

@test "the modules build for 7.3" {
	builds 7.3
}

@test "the modules build for 7.3-rt" {
	builds 7.3-rt
}

@test "--kbuild builds an outside module that loads" {
	mkdir "$BATS_TEST_TMPDIR/outside"
	cp "$TOP"/module/example/{Kbuild,*.c} "$BATS_TEST_TMPDIR/outside"
	"$TOP/scripts/vm" --kbuild "$BATS_TEST_TMPDIR/outside"
	"$TOP/scripts/vm" -- sh -c "modprobe pmcctl && insmod /run/host$BATS_TEST_TMPDIR/outside/*.ko"
}
