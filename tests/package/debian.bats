#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Building, installing and removing pmcctl in fresh Debian systems, and counting with what they
# installed. Each test takes minutes.
# shellcheck disable=SC2016 # quoted text is expanded inside the system

load ../guest/lib/helpers
load roots

setup() {
	((EUID == 0)) || skip "making a Debian system needs root"
	WORK=$BATS_TEST_TMPDIR/work
	ROOT=$BATS_TEST_TMPDIR/root
	mkdir "$WORK"
	# A repository of the files as they are now, committed or not.
	git init -q "$WORK/origin"
	(cd "$TOP" && git ls-files -z --cached --others --exclude-standard |
		tar -c --null --ignore-failed-read -T -) | tar -x -C "$WORK/origin"
	git -C "$WORK/origin" add -A
	git -C "$WORK/origin" -c "user.name=$(git -C "$TOP" log -1 --format=%an)" \
		-c "user.email=$(git -C "$TOP" log -1 --format=%ae)" commit -qm Snapshot
}

teardown() {
	guest_halt
	rm -rf "$BATS_TEST_TMPDIR/root"
}

# build_packages SUITE: in a system that has only what scripts/setup would install.
build_packages() {
	local packages builder

	mapfile -t packages < <(sed 's/ *#.*//; /^$/d' "$TOP/scripts/packages.txt")
	builder=$(base_root "$1" "${packages[@]}")
	inside "$builder" 'git clone -q origin build && cd build
		make -j"$(nproc)" WERROR=1 userspace unit-tests guest-programs
		make deb
		cp build/deb/*.deb build/deb/*.changes build/deb/*.buildinfo ..'
}

# new_system SUITE KERNEL: a system with DKMS and the cloud kernel, which is not the guest's. Sets
# RELEASE to the guest's.
new_system() {
	cp -a --reflink=auto \
		"$(base_root "$1" dkms git lintian linux-{image,headers}-cloud-amd64)" "$ROOT"
	KERNEL=$2
	RELEASE=$(release_of "$KERNEL")
	inside "$ROOT" 'apt-get -qq update'
	# The host's kernel is out of reach.
	inside "$ROOT" '(($(sed -n "s/^CapBnd:\s*/0x/p" /proc/self/status) >> 16 & 1)) && exit 1; :'
}

install_guest_kernel() {
	inside "$ROOT" "apt-get -qq install linux-{image,headers}-$RELEASE"
}

# on_system TEXT: runs TEXT in the guest, with the system as its root.
on_system() {
	# udevadm does nothing where it finds itself in a chroot.
	guest "chroot /tmp/root env PATH=/usr/local/bin:/usr/sbin:/usr/bin SYSTEMD_IGNORE_CHROOT=1 \
		SYSTEMD_IN_CHROOT=0 bash -ec ${1@Q}"
}

# What the guest changes in the system stays in its memory.
boot_system() {
	guest_boot --kernel "$KERNEL"
	guest "set -e; mkdir /tmp/{root,upper,work}
		mount -t overlay -o lowerdir=/run/host$ROOT,upperdir=/tmp/upper,workdir=/tmp/work \
			system /tmp/root
		for d in dev proc run sys tmp; do mount --bind /\$d /tmp/root/\$d; done"
}

# build_example PREFIX: as a user would, from a copy of the installed one.
build_example() {
	inside "$ROOT" "for dir in on off; do cp -r $1/share/pmcctl/example/module /opt/\$dir; done
		make -C /opt/on KDIR=/lib/modules/$RELEASE/build
		make -C /opt/off KDIR=/lib/modules/$RELEASE/build PMCCTL=0"
}

check_counting() {
	boot_system
	run -0 on_system 'pmcctl info --json'
	json '.obstacles == [] and (.module.loaded | not) and (.module.path | test("/dkms/")) and
		.module.signer == "DKMS module signing key"'

	on_system 'insmod /opt/off/pmcctl_example.ko; rmmod pmcctl_example'
	on_system 'pmcctl start 0xd1:0x01 0xd1:0x08; insmod /opt/on/pmcctl_example.ko
		cat /proc/pmcctl_example'
	run -0 --separate-stderr on_system 'pmcctl stop --json'
	json '[.counts[] | select(.status == "counted" and .count > 1000)] | length == 2'
	json 'any(.regions[]; .source == "pmcctl_example" and .calls > 0)'

	run -1 on_system 'pmcctl unload'
	[[ $output == *'rmmod pmcctl_example'* ]]
	on_system 'rmmod pmcctl_example; pmcctl unload'
}

# check_group RULES: the steps of docs/install.md, with udev running.
check_group() {
	local member='setpriv --reuid=nobody --regid=nogroup --groups=pmcctl'

	on_system '/lib/systemd/systemd-udevd --daemon; pmcctl load; udevadm settle
		[[ $(stat -c %a /dev/pmcctl) == 600 ]]'
	on_system "groupadd --system pmcctl; cp $1 /etc/udev/rules.d/; udevadm control --reload
		pmcctl unload && pmcctl load; udevadm settle"
	run -0 --separate-stderr on_system "$member pmcctl stat --json -o - -e instructions true"
	json '.counts[0].count > 1000'
	run -1 on_system "${member/--groups=pmcctl/--clear-groups} pmcctl stat true"
	[[ $output == *'/dev/pmcctl'* ]]
	on_system 'udevadm control --exit; pmcctl unload'
}

# DKMS has signed the module with a key that this kernel has never seen.
check_untrusted_key() {
	guest 'echo 1 >/sys/module/module/parameters/sig_enforce'
	run -1 on_system 'pmcctl start cycles'
	[[ $output == *'does not trust the signing key "DKMS module signing key"'* ]]
	[[ $output == *'mokutil --import /var/lib/dkms/mok.pub'* ]]
	[ -e "$ROOT/var/lib/dkms/mok.pub" ]
	run -0 on_system 'pmcctl info --json'
	json '[.obstacles[].id] == ["signature"]'
}

check_nothing_left() {
	guest_halt
	rm -rf "$ROOT"/opt/{on,off}
	run -0 find "$ROOT/" -mindepth 1 -iname '*pmcctl*'
	[ -z "$output" ]
	run -1 grep -l pmcctl "$ROOT"/lib/modules/*/modules.{dep,symbols} "$ROOT/etc/ld.so.cache" \
		"$ROOT/var/lib/dpkg/status"
}

check_packages() {
	build_packages "$1"
	new_system "$@"
	run -0 inside "$ROOT" 'lintian --allow-root --display-info --fail-on error,warning,info *.changes'

	inside "$ROOT" 'apt-get -qq install ./{pmcctl,pmcctl-dkms,libpmcctl1,libpmcctl-dev}_*.deb'
	run -0 inside "$ROOT" 'dkms status pmcctl'
	[[ ${#lines[@]} == 1 && $output == *cloud*installed ]]

	# Until its kernel's headers are there, the guest is told to install them.
	inside "$ROOT" "apt-get -qq install linux-image-$RELEASE"
	boot_system
	run -1 on_system 'pmcctl start cycles'
	[[ $output == *"cloud-amd64, not for this kernel, $RELEASE, whose headers are missing"* ]]
	[[ $output == *"apt install linux-headers-$RELEASE"* ]]
	guest_halt

	install_guest_kernel
	build_example /usr
	inside "$ROOT" 'apt-get -qq install passwd udev'
	check_counting
	check_group /usr/share/pmcctl/60-pmcctl.rules
	check_untrusted_key

	inside "$ROOT" 'apt-get -qq purge pmcctl pmcctl-dkms libpmcctl1 libpmcctl-dev'
	check_nothing_left
}

check_clone() {
	local command

	new_system "$@"
	# One kernel is enough here.
	inside "$ROOT" 'apt-get -qq purge "linux-headers-*cloud*"'
	install_guest_kernel
	command=$(sed -n 's/^sudo apt install \(dkms .*\)/\1/p' "$TOP/docs/install.md")
	inside "$ROOT" "apt-get -qq install ${command/\$(uname -r)/$RELEASE}"
	inside "$ROOT" 'git clone -q file:///mnt/origin clone; make -C clone -j"$(nproc)" dkms-install'
	build_example /usr/local
	check_counting

	inside "$ROOT" 'make -C clone uninstall'
	check_nothing_left
}

@test "Debian 12: the packages build cleanly, follow a new kernel, count, and purge" {
	check_packages bookworm 6.1
}

@test "Debian 13: the packages build cleanly, follow a new kernel, count, and purge" {
	check_packages trixie 6.12
}

@test "Debian 12: make dkms-install from a clone counts, and make uninstall undoes it" {
	check_clone bookworm 6.1
}

@test "Debian 13: make dkms-install from a clone counts, and make uninstall undoes it" {
	check_clone trixie 6.12
}
