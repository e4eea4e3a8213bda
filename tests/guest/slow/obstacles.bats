#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# The obstacles that each need a machine of their own.

load ../lib/helpers
load ../lib/obstacles

setup() {
	guest_boot
	RELEASE=$(guest uname -r)
	TREE=/lib/modules/$RELEASE
}

teardown() {
	guest_halt
}

@test "a module that is missing, or built for another kernel, gets the step that builds it" {
	guest "mkdir -p /lib/modules/4.0.0/updates/dkms; mv $TREE/extra/pmcctl.ko /tmp; depmod"
	refused module_missing "*not installed for this kernel, $RELEASE*make dkms-install*"
	guest 'cp /tmp/pmcctl.ko /lib/modules/4.0.0/updates/dkms; mkdir -p /var/lib/dkms/pmcctl/1.0/source'
	refused module_missing "*built for 4.0.0, not*dkms install pmcctl/1.0 -k $RELEASE*"
	guest "rm $TREE/build"
	refused module_missing "*headers are missing*apt install linux-headers-$RELEASE*"
	guest "cp /tmp/pmcctl.ko $TREE/extra"
	refused module_missing '*sudo depmod*'

	# The release alone is not compared where symbols have versions, so change a flag too.
	guest "sed -i -E 's/(vermagic=).([^ ]*) SMP/\14\2 smp/' $TREE/extra/pmcctl.ko; depmod"
	refused wrong_kernel "*pmcctl.ko is built for 4${RELEASE:1}, not for this kernel*"
}

@test "info notices a module of another version, installed or loaded" {
	guest "sed -i 's/version=[0-9]\./version=9./' $TREE/extra/pmcctl.ko"
	obstacles version_mismatch
	[[ $output == *'installed module is version 9.'*'same release'* ]]
	guest "pmcctl load && cp \$PMCCTL_KO $TREE/extra"
	obstacles version_mismatch
	[[ $output == *'loaded module is version 9.'*'pmcctl unload'* ]]
	guest 'pmcctl unload && pmcctl load'
	obstacles ''
}

@test "a missing device node is named, and so is a ban in modprobe.d" {
	guest 'pmcctl load; rm /dev/pmcctl'
	refused no_device '*/dev/pmcctl does not exist*'
	guest 'pmcctl unload; mkdir -p /run/modprobe.d'
	for command in true false; do
		guest "echo install pmcctl /bin/$command >/run/modprobe.d/ban.conf"
		refused loading_disabled '*install pmcctl*'
	done
}

@test "lockdown gives the enrolment step" {
	guest 'grep -qw securityfs /proc/filesystems' || skip "this kernel has no lockdown"
	guest 'cd /sys/kernel; mountpoint -q security || mount -t securityfs none security
		echo integrity >security/lockdown'
	refused signature '*lockdown*not signed*mokutil --import*'
}

@test "kernel.modules_disabled is named" {
	guest 'echo 1 >/proc/sys/kernel/modules_disabled'
	refused loading_disabled '*modules_disabled*modules-load.d*'
}

@test "info explains a machine of either vendor without a PMU" {
	guest_boot --cpu none
	obstacles no_pmu
	json '.pmu == [] and (.obstacles[0].cause | test("virtual"))'
	guest_boot --cpu amd
	obstacles no_pmu
	json '.pmu == [] and (.obstacles[0].cause | test("virtual"))'
	# The module finds that out for itself too.
	run -1 guest 'modprobe pmcctl; device sections'
	[[ $output == *'open with just enough room: got "No such device"'* ]]
}
