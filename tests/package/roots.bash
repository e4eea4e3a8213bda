# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Fresh Debian systems in directories. Packages are installed only there, never on the host.
# shellcheck shell=bash disable=SC2016 # mmdebstrap expands its hooks

# shellcheck source=scripts/vm.d/cache.sh
. "$TOP/scripts/vm.d/cache.sh"
# shellcheck source=scripts/vm.d/kernel.sh
. "$TOP/scripts/vm.d/kernel.sh"

# release_of KERNEL: what uname -r says in that guest.
release_of() {
	kernel=$1 need_kernel && cat "$kernel_dir/release"
}

# bootstrap SUITE PACKAGE...
bootstrap() {
	local suite=$1 IFS=,

	shift
	# The guests boot a kernel of their own, so these systems need neither drivers nor an initrd.
	# With descriptors of ours open, mmdebstrap would need numbers that dash cannot redirect.
	mmdebstrap --quiet --mode=root --variant=apt --include="$*" \
		--dpkgopt='path-exclude=/lib/modules/*/kernel/drivers/*' \
		--dpkgopt='path-exclude=/usr/lib/modules/*/kernel/drivers/*' \
		--dpkgopt=force-unsafe-io --aptopt='APT::Install-Recommends "false"' \
		--aptopt='Acquire::Retries "3"' \
		--essential-hook="$(declare -f no_initrd); no_initrd \"\$1\"" \
		--customize-hook='touch "$1/etc/hosts"' \
		"$suite" root "${PMCCTL_MIRROR:-$(debian_mirror)}" 3>&- 4>&- 9>&- || exit
}

no_initrd() {
	chroot "$1" dpkg-divert --quiet --no-rename /usr/sbin/update-initramfs
	ln -s /bin/true "$1/usr/sbin/update-initramfs"
}

# base_root SUITE PACKAGE...: prints the path of a cached system. Do not change it.
base_root() {
	local dir

	dir=$cache/roots/$1-$(echo "$*" | digest)
	cached "$dir" bootstrap "$@" && echo "$dir/root"
}

# inside ROOT TEXT: runs TEXT in ROOT, with $WORK as /mnt. A cached ROOT is read-only. Without
# CAP_SYS_MODULE, nothing in there can load a module into the host's kernel.
inside() {
	local bind=--bind

	[[ $1 != "$cache"/* ]] || bind=--ro-bind
	nice setpriv --bounding-set=-sys_module \
		bwrap "$bind" "$1" / --proc /proc --dev /dev --perms 1777 --tmpfs /tmp \
		--bind "$WORK" /mnt --ro-bind /etc/resolv.conf /etc/resolv.conf \
		--ro-bind /etc/hosts /etc/hosts --unshare-pid --die-with-parent \
		--chdir /mnt \
		env -i HOME=/tmp LANG=C.UTF-8 PATH=/usr/local/bin:/usr/sbin:/usr/bin \
		DEBIAN_FRONTEND=noninteractive ${http_proxy:+"http_proxy=$http_proxy"} \
		bash -euo pipefail -c "$2" </dev/null
}
