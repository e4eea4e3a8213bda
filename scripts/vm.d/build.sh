# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Builds what runs in the guest. One kernel's modules go to build/vm/KERNEL/.
# shellcheck shell=bash disable=SC2154

# Shows a command's output only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1 </dev/null) && return
	echo "$output" >&2
	die "the build failed"
}

# kbuild DIR [MAKE_ARGUMENT]...
kbuild() {
	local dir=$1
	shift
	in_tools "$dir" make -s "-j$(nproc)" -C "$(realpath "$kernel_dir/build")" "M=$dir" \
		"CC=$compiler" CONFIG_DEBUG_INFO_BTF_MODULES= "$@" modules
}

# As kbuild, for a module that uses pmcctl's header and symbols.
kbuild_client() {
	kbuild "$@" "PMCCTL_INCLUDE=$top/module/include" "KCPPFLAGS=-I$top/module/include" \
		"KBUILD_EXTRA_SYMBOLS=$out/src/Module.symvers"
}

module_sources() {
	(cd "$top" && find Kbuild dkms.conf module tests/guest/modules -type f ! -name '.*' \
		! -name '*.o' ! -name '*.ko' ! -name '*.mod*' ! -name '[Mm]odule*.[so]*' | sort) \
		2>/dev/null || true
}

# kbuild_all [MAKE_ARGUMENT]...: Kbuild writes beside its sources, so it gets a tree of links.
kbuild_all() {
	local client strict=(W=1 KCFLAGS=-Werror "$@")

	mkdir -p "$out/src"
	find "$out/src" -type l -delete
	module_sources | while read -r file; do
		mkdir -p "$(dirname "$out/src/$file")"
		ln -s "$top/$file" "$out/src/$file"
	done
	[[ -e $top/Kbuild ]] || return 0
	kbuild "$out/src" "${strict[@]}" || return
	for client in module/example tests/guest/modules; do
		[[ ! -e $top/$client/Kbuild ]] || kbuild_client "$out/src/$client" "${strict[@]}" ||
			return
	done
}

# Collects the modules for $PMCCTL_MODULES, and makes the guest's /lib/modules.
stage_modules() {
	local release tree

	release=$(<"$kernel_dir/release")
	tree=$out/lib/modules/$release
	rm -rf "${out:?}/lib" "$out/modules"
	mkdir -p "$tree/extra" "$out/modules"
	find "$out/src" -name '*.ko' -exec cp -t "$out/modules" {} +
	find "$out/modules" -name '*.ko' -exec strip --strip-debug {} +
	find "$out/modules" -name pmcctl.ko -exec cp -t "$tree/extra" {} +
	cp "$kernel_dir"/modules.builtin* "$tree"
	touch "$tree/modules.order"
	depmod -b "$out" "$release"
	ln -s "$kernel_dir/build" "$tree/build"
}

# Kbuild takes seconds to find that nothing has changed, so a digest of the sources does that.
build_modules() {
	local sources

	sources="$kernel_dir $(cd "$top" && module_sources | xargs -d '\n' sha256sum | digest)"
	[[ -e $out/built && $(<"$out/built") == "$sources" ]] && return
	say "building the modules for kernel $kernel"
	rm -f "$out/built"
	[[ ! -d $out/src ]] || find "$out/src" -name '*.ko' -delete
	quietly kbuild_all
	stage_modules
	echo "$sources" >"$out/built"
}

build_programs() {
	local targets=(emulator guest-programs)

	[[ ! -e $top/userspace/cli/main.c ]] || targets+=(userspace event-tables)
	mkdir -p "$top"/build/{bin,guest/bin}
	quietly make -C "$top" "QEMU_INCLUDE=$tools" "${targets[@]}"
}

# Two runs in one checkout must not build at the same time.
locked_build() {
	mkdir -p "$out"
	(flock 9; "$@") 9>"$top/build/vm/lock"
}
