# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The guest kernels. Each one's cache entry holds vmlinux, build/ (the headers), release and
# modules/ (the few that the guest needs, numbered in load order).
# shellcheck shell=bash disable=SC2154,SC2034

# Name, Debian suite, flavour, compiler. Trixie has no gcc-10; 12 is the nearest for 5.10.
KERNELS='5.10 bullseye amd64 gcc-12
6.1 bookworm amd64 gcc-12
6.12 trixie amd64 gcc-14
7.3 trixie-backports amd64 gcc-14
7.3-rt trixie-backports rt-amd64 gcc-14
debug bookworm - gcc-12'

# The debug kernel has a region of its own.
DEBUG_SOURCES=("$top"/scripts/vm.d/debug.{config,patch} "$top/module/include/pmcctl/region.h")

BOOT_MODULES=(virtio_pci virtio_console 9pnet_virtio 9p overlay msr)

kernel_names() {
	cut -d ' ' -f 1 <<<"$KERNELS"
}

# Unpacking the kernel inside the guest would more than double the boot. The offsets are those of
# the x86 boot protocol's header; the payload ends with four bytes of its unpacked size.
extract_vmlinux() {
	local sectors offset length

	read -r sectors < <(od -An -tu1 -j $((0x1f1)) -N 1 "$1")
	read -r offset length < <(od -An -tu4 -j $((0x248)) -N 8 "$1")
	dd "if=$1" of=apt/payload bs=1M iflag=skip_bytes,count_bytes status=none \
		skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4))
	xz -dc apt/payload >vmlinux 2>/dev/null || zstd -dc apt/payload >vmlinux
}

keep_boot_modules() {
	local ko n=10

	depmod -b . "$1"
	mkdir modules
	for ko in $(modprobe -d . -S "$1" -C /dev/null --show-depends -a "${BOOT_MODULES[@]}" |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }'); do
		n=$((n + 1))
		xz -dcf "$ko" >"modules/$n-$(basename "$ko" .xz)"
	done
	cp lib/modules/"$1"/modules.builtin{,.modinfo} .
}

fetch_kernel() {
	local series=${kernel%-rt} release parts

	say "fetching kernel $kernel into $PWD (about 150 MB, once)"
	private_apt "deb $suite"
	# Headers reach the archive before the signed image does, so go by the image.
	release=$(apt-cache "${apt[@]}" search --names-only "^linux-image-$series\." |
		sed -En "s/^linux-image-([0-9.]+(-[0-9]+|\+deb[0-9]+)-$flavour) .*/\1/p" |
		sort -V | tail -n 1)
	[[ $release ]] || die "Debian's $suite no longer has kernel $kernel; update ${BASH_SOURCE[0]}"
	mapfile -t parts < <(apt-cache "${apt[@]}" depends linux-{image,headers}-"$release" |
		grep -oE '\blinux-(base|binary|modules|headers|kbuild)-[0-9][^ >]*' | sort -u)
	(cd apt && apt-get "${apt[@]}" download "linux-image-$release" "${parts[@]}")
	unpack apt/*.deb
	[[ -e lib ]] || ln -s usr/lib lib

	extract_vmlinux "$(find . -type f -name 'vmlinuz*' -print -quit)"
	keep_boot_modules "$release"
	sed -i "s|\([ =]\)/usr/src/|\1$PWD/usr/src/|" "usr/src/linux-headers-$release/Makefile"
	ln -s "usr/src/linux-headers-$release" build
	echo "$release" >release
	rm -rf "lib/modules/$release/kernel" usr/share
}

build_debug_kernel() {
	local config=${DEBUG_SOURCES[0]} missing
	local make=(in_tools "$PWD" make -C build "CC=$compiler" "HOSTCC=$compiler"
		KBUILD_BUILD_USER=pmcctl)

	say "building the debug kernel in $PWD (about 10 minutes of CPU time, once)"
	private_apt "deb $suite"
	(cd apt && apt-get "${apt[@]}" download linux-source-6.1 && dpkg-deb -x ./*.deb .)
	mkdir build modules
	tar -xf apt/usr/src/linux-source-6.1.tar.xz -C build --strip-components 1
	install -D -m 644 "${DEBUG_SOURCES[2]}" build/include/pmcctl/region.h
	patch -s -d build -p1 <"${DEBUG_SOURCES[1]}"
	"${make[@]}" -s allnoconfig "KCONFIG_ALLCONFIG=$config"
	missing=$(grep ^CONFIG_ "$config" | grep -vxFf build/.config || true)
	[[ -z $missing ]] || die "the debug kernel did not accept: $missing"
	"${make[@]}" "-j$(nproc)" bzImage modules |
		awk 'NR % 100 == 0 { print NR " files compiled"; fflush() }'
	"${make[@]}" -s kernelrelease >release
	cp build/modules.builtin{,.modinfo} .
	# With KASAN, 6.1 crashes at the entry point that QEMU uses for an unpacked kernel.
	cp build/arch/x86/boot/bzImage vmlinux
}

# Sets kernel_dir and compiler for $kernel, which is fetched on first use.
need_kernel() {
	local suite flavour

	read -r _ suite flavour compiler < <(grep "^${kernel//./\\.} " <<<"$KERNELS") ||
		die "no kernel '$kernel'; there are: $(kernel_names | xargs)"
	if [[ $kernel == debug ]]; then
		kernel_dir=$cache/kernels/debug-$(cat "${DEBUG_SOURCES[@]}" | digest)
		cached "$kernel_dir" build_debug_kernel
	else
		kernel_dir=$cache/kernels/$kernel
		cached "$kernel_dir" fetch_kernel
	fi
}
