#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# libpmcctl as a user's build sees it, and its regions when nothing is counting.

bats_require_minimum_version 1.5.0

setup() {
	TOP=$(realpath "$BATS_TEST_DIRNAME/../..")
	FLAGS=(-O2 -Wall -Wextra -Werror -I"$TOP/userspace/lib/include")
	SHARED=(-L"$TOP/build/lib" "-Wl,-rpath,$TOP/build/lib" -lpmcctl)
	cd "$BATS_TEST_TMPDIR" || return
}

@test "the library exports what its headers document, and no more" {
	diff <(nm -D --defined-only "$TOP/build/lib/libpmcctl.so" |
		sed -n 's/.* T \(.*\)@@PMCCTL_[12]$/\1/p; t; / A PMCCTL_[12]$/!p' | sort) \
		<(sed -n 's/^ \* \(pmc_[a-z_]*\)() - .*/\1/p' "$TOP"/userspace/lib/include/*/*.h | sort)
}

@test "the library links only libc, and leaves the environment alone" {
	[ "$(objdump -p "$TOP/build/lib/libpmcctl.so" | awk '$1 == "NEEDED" { print $2 }' |
		grep -Ev '^lib(dl|pthread)\.')" = libc.so.6 ]
	run -0 nm -Du "$TOP/build/lib/libpmcctl.so"
	[[ $output == *dlmopen* && ! $output =~ (set|put|clear)env ]]
}

@test "names from libpfm4 work in any thread, shared and static, beside the program's own libpfm4" {
	flags=(-D_GNU_SOURCE -I"$TOP/userspace" "$TOP/tests/cli/data/beside-libpfm.c"
		"$TOP/build/lib/libpmcctl.a" -lpfm -ldl -pthread)
	cc "${flags[@]}" -o shared
	cc "${flags[@]}" -static -o static
	for program in shared static; do
		run -0 env PMCCTL_EVENTS= LIBPFM_FORCE_PMU=skl "./$program"
		# Intel's codes for ICACHE.MISSES and for UOPS_ISSUED.STALL_CYCLES.
		[ "$output" = '0x280 0x180010e' ]
	done
}

@test "without libpfm4, built-in names work and others are refused with the reason" {
	touch libpfm.so.4
	run -0 env PMCCTL_EVENTS= LD_LIBRARY_PATH=. "$TOP/build/bin/pmcctl" list --cpu haswell
	[[ $output == *MEM_LOAD_UOPS_RETIRED.L1_HIT* && $output != *ICACHE.MISSES* ]]
	cc -D_GNU_SOURCE -I"$TOP/userspace" "$TOP/tests/cli/data/beside-libpfm.c" \
		"$TOP/build/lib/libpmcctl.a" -l:libpfm.a -ldl -pthread -o program
	run -1 env PMCCTL_EVENTS= LD_LIBRARY_PATH=. ./program
	[[ $output == *'need libpfm4: ./libpfm.so.4: file too short'* ]]
}

@test "regions are inert alone: shared, static, and compiled out" {
	source=$TOP/userspace/lib/example/regions.c
	cc "${FLAGS[@]}" "$source" "${SHARED[@]}" -o shared
	cc "${FLAGS[@]}" "$source" "$TOP/build/lib/libpmcctl.a" -o static
	cc "${FLAGS[@]}" -DPMCCTL_DISABLE "$source" -o disabled
	for program in shared static disabled; do
		run -0 "./$program"
		[ "$output" = "$((512 * 512)) $((512 * 512))" ]
	done
}

@test "both headers work from C++" {
	cat >program.cc <<-'EOF'
		#include <pmcctl/pmcctl.h>
		#include <pmcctl/region.h>
		DECLARE_PMC_REGION(outer);
		DEFINE_PMC_REGION(outer);
		namespace detail { static DEFINE_PMC_REGION(inner); }
		int main()
		{
			using detail::inner;
			PMC_REGION_SCOPE(outer);
			try { PMC_REGION_SCOPE(inner); throw 1; } catch (int) {}
			pmc_session_free(pmc_session_new());
		}
	EOF
	c++ -std=c++11 -pedantic "${FLAGS[@]}" program.cc "${SHARED[@]}" -o program
	./program
}

@test "a name that the module would refuse does not compile" {
	for length in 127 128; do
		printf '#include <pmcctl/region.h>\nDEFINE_PMC_REGION(r%0*d);\n' $((length - 1)) 0 \
			>"$length.c"
	done
	cc "${FLAGS[@]}" -c 127.c
	run ! cc "${FLAGS[@]}" -c 128.c
}

@test "a stale handle is never used, and errno is left alone" {
	cat >program.c <<-'EOF'
		#include <errno.h>
		#include <linux/seccomp.h>
		#include <linux/filter.h>
		#include <sys/prctl.h>
		#include <sys/syscall.h>
		#include <pmcctl/region.h>
		static DEFINE_PMC_REGION(work);
		int main(void)
		{
			struct sock_filter no_ioctl[] = {
				BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
				BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_ioctl, 0, 1),
				BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL),
				BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
			};
			struct sock_fprog filter = { 4, no_ioctl };
			struct pmc_mark mark;

			if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
			    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
				return 77;
			errno = EDOM;
			pmc_region_begin(&work, &mark);
			pmc_region_end(&work, &mark);
			return errno != EDOM;
		}
	EOF
	cc "${FLAGS[@]}" program.c "$TOP/build/lib/libpmcctl.a" -o program
	run ./program
	[ "$status" -ne 77 ] || skip "no seccomp filters here"
	for handle in '' junk 77:1:1 5:1:1 "5:$(stat -c %d:%i program.c)"; do
		PMCCTL_HANDLE=$handle ./program 5<program.c
	done
}
