#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-only OR MIT
# A fix must be one that the user who reads it can carry out.
# shellcheck disable=SC2016,SC2154 # the guest expands its text, and run sets $output

load ../lib/helpers
load ../lib/counting

# Root as containers have it.
CAPLESS='setpriv --bounding-set=-sys_admin,-sys_module'
ROOTLESS="$DAEMON unshare --map-root-user"

setup_file() {
	guest_boot --cpu meteorlake --smp 4 --no-memory-events
	guest 'cp "$(command -v pmcctl)" /tmp'
}

teardown_file() {
	guest_halt
}

setup() {
	guest 'pmcctl load && chmod 666 /dev/pmcctl'
}

teardown() {
	guest 'pmcctl stop >/dev/null 2>&1; true'
}

@test "a CPU that has just gone offline is left out" {
	run -0 --separate-stderr guest 'cd /sys/devices/system/cpu; cat online >/tmp/stale
		echo 0 >cpu2/online
		unshare -m sh -c "mount --bind /tmp/stale online
			pmcctl info --json && pmcctl stat -a -e instructions true"
		status=$?; echo 1 >cpu2/online; exit $status'
	[ "$(json '[.pmu[].cpus] | join(" ")')" = '0-1 3' ]
}

@test "a CPU that was offline for a moment is kept" {
	run -0 --separate-stderr guest 'strace -o /dev/null -e trace=sched_setaffinity \
		-e inject=sched_setaffinity:error=EINVAL:when=3 pmcctl info --json'
	[ "$(json '[.pmu[].cpus] | join(" ")')" = '0-1 2-3' ]
}

@test "stop is advised only to those who may, and waiting only for a session that ends" {
	guest "$NOBODY /tmp/pmcctl start cycles"
	for who in "$NOBODY" ''; do
		run -1 guest "$who /tmp/pmcctl start cycles"
		[ "${lines[-1]}" = "  fix: end it with 'pmcctl stop'" ]
	done
	for who in "$DAEMON" "$CAPLESS" "$ROOTLESS"; do
		run -1 guest "$who /tmp/pmcctl stop"
		run -1 guest "$who /tmp/pmcctl start cycles"
		[[ ${lines[-1]} == "  fix: ask that user, or root"* ]]
	done
	guest "pmcctl stop >/dev/null; pmcctl stat -a -e cycles >/dev/null 2>&1 & $UNTIL_COUNTING"
	run -1 guest "$NOBODY /tmp/pmcctl read --reset"
	[[ ${lines[-1]} == "  fix: wait for it to end, or ask root to"* ]]
	guest 'pmcctl stop; while grep -qs pmcctl /proc/[0-9]*/comm; do sleep 0.1; done'
}

@test "root in a container is not told to become root" {
	for command in 'start --force cycles' unload; do
		run -1 guest "$CAPLESS /tmp/pmcctl $command"
		[[ ${lines[-1]} == '  fix: '*'on the host'* ]]
	done
	run -1 guest "chmod 600 /dev/pmcctl; $ROOTLESS /tmp/pmcctl read"
	[[ ${lines[-1]} == '  fix: '*container* ]]
	run -1 guest "pmcctl unload; $ROOTLESS /tmp/pmcctl load"
	[[ ${lines[-1]} == '  fix: '*'on the host'* ]]
}

@test "the device's group is advised only if it may open the device" {
	run -1 guest "chmod 600 /dev/pmcctl; $NOBODY /tmp/pmcctl read"
	[[ ${lines[-1]} == '  fix: run as root'* && ${lines[-1]} != *member* ]]
	run -1 guest "chmod 660 /dev/pmcctl; $NOBODY /tmp/pmcctl read"
	[[ ${lines[-1]} == *member* ]]
}

@test "unload names every holder, and its fix frees the module" {
	guest 'insmod $PMCCTL_MODULES/pmcctl_example.ko
		pmcctl stat -e cycles sh -c "tail -f /dev/null >/dev/null 2>&1 & echo \$! >/tmp/handle"
		sleep 600 </dev/pmcctl >/dev/null 2>&1 & echo $! >/tmp/device
		pmcctl start cycles'
	run -1 guest pmcctl unload
	[[ ${lines[0]} == *'session of root'* && ${lines[0]} == *'module pmcctl_example'* ]]
	[[ ${lines[0]} == *"tail (process $(guest cat /tmp/handle))"* ]]
	[[ ${lines[0]} == *"sleep (process $(guest cat /tmp/device))"* ]]
	[[ ${lines[1]} == *'pmcctl stop'*'rmmod pmcctl_example'*'end those processes'* ]]
	guest 'pmcctl stop && rmmod pmcctl_example && kill $(cat /tmp/handle /tmp/device) &&
		sleep 1 && pmcctl unload'
}

@test "a CPU that is really outside the cpuset still says so" {
	run -1 guest 'unshare -m sh -c "for pmu in /sys/devices/cpu_*; do mount -t tmpfs none \$pmu; done
		strace -o /dev/null -e inject=sched_setaffinity:error=EINVAL:when=3..4 pmcctl start cycles"'
	[[ $output == *'CPU 2'*'outside this cpuset' ]]
}

# on_system TEXT: runs TEXT with the module unloaded, and with files that only it sees. $ko is the
# installed module.
on_system() {
	guest_with_input 'pmcctl unload && unshare -m bash -e' <<-END
		tree=/lib/modules/\$(uname -r) ko=/lib/modules/\$(uname -r)/extra/pmcctl.ko
		cp \$ko /tmp/ko; cp /etc/passwd /tmp
		for directory in /etc /var/lib \$tree/extra; do mount -t tmpfs none \$directory; done
		cp /tmp/ko \$ko; cp /tmp/passwd /etc
		in_dkms() { mkdir -p /var/lib/dkms/pmcctl/0.0.7/source; }
		without_headers() { mount -t tmpfs none \$tree/build/; rm \$ko; }
		$1
	END
}

@test "the headers are named as the distribution names them" {
	release=$(guest uname -r)
	while IFS='|' read -r -u 5 id like command; do
		run -1 on_system "without_headers; printf '%s\n' 'ID=$id' '$like' >/etc/os-release; pmcctl load"
		[[ ${lines[-1]} == *"$command"* ]]
	done 5<<-END
		ubuntu|ID_LIKE=debian|apt install linux-headers-$release
		fedora||dnf install 'kernel-devel-uname-r = $release'
		"rocky"|ID_LIKE="rhel centos fedora"|dnf install 'kernel-devel-uname-r = $release'
		arch||pacman -S \$(cat /lib/modules/$release/pkgbase)-headers
		gentoo||install the headers of kernel $release
	END
}

@test "no build is advised where none can work" {
	run -1 on_system 'mount -t tmpfs none /lib/modules; pmcctl load'
	[[ ${lines[-1]} == *'container'*'on the host'*'reboot'* ]]
	run -1 on_system 'setarch --uname-2.6 pmcctl load'
	[[ ${lines[0]} == *'needs Linux 5.10 or later'* ]]
}

@test "a module that DKMS holds as installed is removed before it is built again" {
	module="pmcctl/0.0.7 -k $(guest uname -r)"
	run -1 on_system 'in_dkms; rm $ko; pmcctl load'
	[ "${lines[-1]}" = "  fix: sudo dkms install $module" ]
	run -1 on_system 'in_dkms; mkdir -p /var/lib/dkms/pmcctl/0.0.7/$(uname -r)/x86_64/module
		sed -i -E "s/(vermagic=).([^ ]*) SMP/\14\2 smp/" $ko; pmcctl load'
	[ "${lines[-1]}" = "  fix: sudo dkms remove $module; sudo dkms install $module" ]
}

# Last, since signatures stay enforced.
@test "an unsigned module is told what DKMS needs, and a signed one which certificate to enrol" {
	guest 'echo 1 >/sys/module/module/parameters/sig_enforce'
	run -1 on_system 'in_dkms; pmcctl load'
	[[ ${lines[-1]} == *'DKMS 3'*openssl*'dkms install pmcctl/0.0.7'* ]]
	[[ ${lines[-1]} == *'UEFI'*'boot without module.sig_enforce'* ]]

	cd "$BATS_TEST_TMPDIR"
	guest 'base64 $PMCCTL_KO' | base64 -d >signed.ko
	for key in right wrong; do
		openssl req -new -x509 -nodes -subj /CN=DKMS -keyout $key.key -outform DER -out $key.der \
			2>/dev/null
	done
	# As the kernel's scripts/sign-file: the signature, a struct module_signature, and a mark.
	openssl x509 -inform DER -in right.der -out right.pem
	openssl cms -sign -binary -noattr -nocerts -outform DER -signer right.pem -inkey right.key \
		-in signed.ko -out signature
	perl -0777 -pe '$_ .= pack("x2 C x5 N", 2, length) . "~Module signature appended~\n"' \
		signature >>signed.ko
	tar -cz signed.ko ./*.der | base64 | guest_with_input 'base64 -d | tar -xzC /tmp'

	places='/var/lib/dkms/mok.pub /var/lib/shim-signed/mok/MOK.der /etc/own.der /etc/$(uname -r).der'
	for place in /var/lib/dkms/mok.pub /var/lib/shim-signed/mok/MOK.der /etc/own.der \
		"/etc/$(guest uname -r).der" /etc/unknown.der; do
		run -1 on_system "cp /tmp/signed.ko \$ko; mkdir -p /etc/dkms/framework.conf.d
			echo 'mok_certificate=/etc/own.der # ours' >/etc/dkms/framework.conf
			echo 'mok_certificate=\"/etc/\${kernelver}.der\"' >/etc/dkms/framework.conf.d/a.conf
			for other in $places; do install -D /tmp/wrong.der \$other; done
			cp /tmp/right.der $place; pmcctl load"
		[[ ${lines[-1]} == *"mokutil --import ${place/*unknown*/CERTIFICATE},"* ]]
	done
}
