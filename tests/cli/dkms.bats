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

@test "DKMS is told to skip exactly the kernels before 5.10" {
	pattern=$(bash -c '. "$1"; echo "$BUILD_EXCLUSIVE_KERNEL"' - "$top/dkms.conf")
	for release in 3.10.0-1160.el7.x86_64 4.18.0-553.el8.x86_64 4.19.0-27-amd64 5.1.21 5.9.16; do
		[[ ! $release =~ $pattern ]]
	done
	for release in 5.10.0-32-amd64 5.14.0-570.el9.x86_64 6.1.0-9-amd64 7.3.8-arch1-1 10.0.0; do
		[[ $release =~ $pattern ]]
	done
}

# install_for STATUS...: with one kernel for each, for which a stand-in for DKMS exits so.
install_for() {
	local status

	rm -rf system
	mkdir -p system/{bin,src,modules}
	for status; do install -D /dev/null "system/modules/$status/build/Makefile"; done
	# shellcheck disable=SC2016 # the script's own arguments
	printf '#!/bin/sh\nexit "${4-0}"\n' >system/bin/dkms
	chmod +x system/bin/dkms
	sed "s|/usr/src|$PWD/system/src|g; s|/lib/modules|$PWD/system/modules|g; s|\"\$EUID\"|0|g" \
		"$top/scripts/install" >system/install
	env -C "$top" PATH="$PWD/system/bin:$PATH" VERSION=1 SOVERSION=1 BUILD=- PREFIX=- LIBDIR=- \
		bash "$PWD/system/install" dkms
}

@test "a kernel that DKMS skips fails no installation, unless it is the only one" {
	run -0 install_for 0 9 77
	[[ $output == *'Skipped 77'* && $output == *'Skipped 9'* ]]
	run -1 install_for 77
	[[ $output == *'built for no kernel'* ]]
	run -1 install_for 0 10 77
	[[ $output == *'did not build for 10'$'\n'* ]]
}
