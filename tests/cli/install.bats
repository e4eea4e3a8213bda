#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# make install, dkms-install and uninstall, staged under DESTDIR.

bats_require_minimum_version 1.5.0

stage() {
	make -s -C "$BATS_TEST_DIRNAME/../.." "DESTDIR=$STAGE" PREFIX=/opt/p "$@"
}

setup() {
	STAGE=$BATS_TEST_TMPDIR/stage
	P=$STAGE/opt/p
	export PKG_CONFIG_PATH=$P/lib/pkgconfig PKG_CONFIG_SYSROOT_DIR=$STAGE
	cd "$BATS_TEST_TMPDIR" || return
}

write_program() {
	cat >"$1" <<-'PROGRAM'
		#include <stdio.h>
		#include <pmcctl/pmcctl.h>
		#include <pmcctl/region.h>
		#include <pmcctl/uapi.h>

		DEFINE_PMC_REGION(greeting);

		int main(void)
		{
			struct pmc_mark mark;

			pmc_region_begin(&greeting, &mark);
			puts("hello");
			pmc_region_end(&greeting, &mark);
			return 0;
		}
	PROGRAM
}

@test "install puts everything under DESTDIR and PREFIX, readable by all whatever the umask" {
	stage userspace
	(umask 077 && stage install)
	[ "$(ls "$STAGE")" = opt ]
	[ -z "$(find "$STAGE" ! -type l ! -perm -444)" ]
	run -0 "$P/bin/pmcctl" --version
	[[ $output == *"$(pkg-config --modversion pmcctl)"* ]]
	ls "$P"/share/{man/man1/pmcctl.1,bash-completion/completions/pmcctl} \
		"$P"/share/pmcctl/example/module/{Kbuild,Makefile,pmcctl_example.c}
	run -1 grep -r "$STAGE" "$P/lib/pkgconfig"
}

@test "the event tables are installed with their licence, where the tool finds them" {
	stage event-tables
	stage install
	grep GPL-2.0 "$P/share/pmcctl/events/LICENSE"
	"$P/bin/pmcctl" list --cpu meteorlake uops_issued.any
	rm "$P/share/pmcctl/events/meteorlake_atom.events"
	run -1 "$P/bin/pmcctl" list --cpu meteorlake uops_issued.any
	[[ $output == *"$P/share/pmcctl/events/meteorlake_atom.events"* ]]
}

@test "the udev rule is installed, but not where udev would read it" {
	stage install
	[ "$(find "$STAGE" -name '*.rules')" = "$P/share/pmcctl/60-pmcctl.rules" ]
}

@test "C and C++ programs build through pkg-config, shared and static" {
	stage install
	write_program a.c
	write_program a.cc
	read -ra shared < <(pkg-config --cflags --libs pmcctl)
	read -ra static < <(pkg-config --static --cflags --libs pmcctl)
	cc -Wall -Wextra -Werror a.c "${shared[@]}" -o c
	c++ -Wall -Wextra -Werror a.cc "${shared[@]}" -o c++
	cc -static a.c "${static[@]}" -o static
	readelf -d c | grep -F '[libpmcctl.so.1]'
	[ "$(LD_LIBRARY_PATH=$P/lib ./c)" = hello ]
	[ "$(LD_LIBRARY_PATH=$P/lib ./c++)" = hello ]
	[ "$(./static)" = hello ]
	for example in "$P"/share/pmcctl/example/program/*.c; do
		cc -Wall -Werror "$example" "${shared[@]}" -o example
		cc -static "$example" "${static[@]}" -o example
	done
}

@test "uninstall removes what install and dkms-install added, and nothing else" {
	stage dkms-install
	ls "$STAGE"/usr/src/pmcctl-*/{dkms.conf,Kbuild,module/include/pmcctl/region.h}
	mkdir "$STAGE/usr/src/pmcctl-0.0.1"
	touch "$STAGE"/usr/src/pmcctl-0.0.1/{dkms.conf,Makefile} "$STAGE/opt/p/bin/other"
	stage uninstall
	run -0 find "$STAGE" ! -type d -printf '%f\n'
	[ "$(sort -f <<<"$output" | xargs)" = 'dkms.conf Makefile other' ]
	[ -z "$(find "$STAGE/opt" -name '*pmcctl*')" ]
}

@test "dkms-install replaces an older version's source" {
	mkdir -p "$STAGE/usr/src/pmcctl-0.0.1"
	touch "$STAGE/usr/src/pmcctl-0.0.1/dkms.conf"
	stage dkms-install
	[ "$(ls "$STAGE/usr/src")" = "pmcctl-$(pkg-config --modversion pmcctl)" ]
}

@test "DESTDIR may have a space in it" {
	stage dkms-install "DESTDIR=$PWD/a b"
	[ -x "a b/opt/p/bin/pmcctl" ]
	stage uninstall "DESTDIR=$PWD/a b"
	[ -z "$(find . ! -type d)" ]
}
