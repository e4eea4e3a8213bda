#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Kernels that the module is not for.

bats_require_minimum_version 1.5.0

setup() {
	top=$BATS_TEST_DIRNAME/../..
	cd "$BATS_TEST_TMPDIR" || return
}

# compile_for MAJOR MINOR: with no header but the one that has the kernel's version.
compile_for() {
	mkdir -p linux
	cat >linux/version.h <<-END
		#define KERNEL_VERSION(a, b, c) (((a) << 16) + ((b) << 8) + (c))
		#define LINUX_VERSION_CODE KERNEL_VERSION($1, $2, 0)
	END
	cc -E -nostdinc -I. "$top/module/compat.h" -o /dev/null
}

@test "the compiler's first complaint about a kernel before 5.10 says so" {
	run -1 compile_for 5 9
	[[ $(grep -m1 error <<<"$output") == *'needs Linux 5.10 or later'* ]]
	run -1 compile_for 5 10
	[[ $output != *'needs Linux'* ]]
}
