# SPDX-License-Identifier: GPL-2.0-only OR MIT
# Starts, uses and stops a guest, whose FIFOs and logs are in the directory $run.
# shellcheck shell=bash disable=SC2154

KERNEL_REPORTS='\] (WARNING: |BUG: |Oops|kernel BUG|Kernel panic|general protection fault|UBSAN: '
KERNEL_REPORTS+='|watchdog: BUG|INFO: (task|trying)|rcu: INFO|unchecked MSR access|-+\[ cut here'
KERNEL_REPORTS+='|kmemleak: [0-9]+ new)'
BOOT_SECONDS=600
SAVED_MACHINES=48

# QEMU's options are separated by commas, and escape one by doubling it.
escape() {
	echo "${1//,/,,}"
}

# Sets hardware and plugin, which are all that tell one saved machine from another, and
# late_faults, which begin only when it is resumed.
describe_machine() {
	local model=Haswell-noTSX node fault
	local cmdline='console=ttyS0 loglevel=5 panic=-1 no_timer_check tsc=reliable'

	[[ $cpu != amd && $cpu != zen? ]] || model=EPYC
	plugin="cpu=$cpu,threads=$threads,sockets=$nodes"
	for fault in "${faults[@]}"; do
		case $fault in
		fast-wrap | firmware | tsx-abort | legacy-counters) plugin+=",fault=$fault" ;;
		*) late_faults+=",fault=$fault" ;;
		esac
		# The watchdog would overwrite the fixed counters that firmware has set up.
		[[ $fault != firmware ]] || cmdline+=' nmi_watchdog=0'
	done
	hardware=(-nodefaults -display none -no-reboot -accel 'tcg,thread=multi' -cpu "$model"
		-smp "$smp,sockets=$nodes,threads=$threads" -m $((nodes * 1024))
		-kernel "$kernel_dir/vmlinux" -append "$cmdline$append" -device vmgenid
		-device virtio-serial-pci -device 'virtserialport,chardev=link'
		-device 'virtio-9p-pci,fsdev=host,mount_tag=host'
		-device 'virtio-9p-pci,fsdev=build,mount_tag=build')
	for ((node = 0; nodes > 1 && node < nodes; node++)); do
		hardware+=(-object "memory-backend-ram,id=ram$node,size=1G"
			-numa "node,nodeid=$node,memdev=ram$node"
			-numa "cpu,node-id=$node,socket-id=$node")
	done
}

# exec_qemu PLUGIN_ARGUMENT [OPTION]...
exec_qemu() {
	local libs=$tools/usr/lib/x86_64-linux-gnu files=local,security_model=none,multidevs=remap

	exec "$libs/ld-linux-x86-64.so.2" --library-path "$libs" \
		"$tools/usr/bin/qemu-system-x86_64" -L "$tools/usr/share/qemu" \
		-L "$tools/usr/share/seabios" "${hardware[@]}" -initrd "$saved/initrd" \
		-plugin "$(escape "$top")/build/vm/vpmu.so,$plugin,$(escape "$1")" \
		-chardev "pipe,id=link,path=$(escape "$run")/link" \
		-chardev "file,id=console,path=$(escape "$run")/console,append=on" \
		-serial chardev:console -fsdev "$files,id=host,path=/,readonly=on" \
		-fsdev "$files,id=build,path=$(escape "$top")/build" "${@:2}"
}

# Runs exec_qemu in the background, until it ends or process $owner does.
launch() {
	# The FIFOs stay open for as long as QEMU runs, so their readers notice its end.
	exec 7<>"$run/link.in" 8<>"$run/link.out" 6<>"$run/monitor"
	(
		# Whoever waits for a descriptor of ours to close must not wait for the guest.
		for fd in "/proc/$BASHPID/fd"/*; do
			fd=${fd##*/}
			((fd <= 2 || (fd >= 6 && fd <= 8))) || exec {fd}>&-
		done
		trap - EXIT
		trap 'kill $(jobs -p) 2>/dev/null' EXIT
		exec_qemu "$@" <&6 &
		echo $! >"$run/pid"
		exec 6>&- 7>&- 8>&-
		tail -f "--pid=$owner" /dev/null &
		wait -n
	) </dev/null >>"$run/qemu.log" 2>&1 &
}

fail_with_logs() {
	cat "$run/qemu.log" "$run/console" | grep -v "TCG doesn't support" | tail -n 100 >&2
	die "$@"
}

make_initrd() {
	mkdir -p files/bin
	cp /bin/busybox files/bin
	cp -r "$kernel_dir/modules" "$top/scripts/vm.d/init" files
	(cd files && find . | cpio --quiet -o -H newc) >initrd
	rm -r files
}

# A boot takes many seconds and resuming a fraction of one, so each kind of machine boots once.
boot_and_save() {
	local deadline=$((SECONDS + BOOT_SECONDS))

	say "booting this kind of machine for the first time"
	make_initrd
	launch "save=$saved/registers" -monitor stdio
	exec 5<"$run/link.out" 7>&- 8>&-
	read -r -t "$BOOT_SECONDS" _ <&5 || fail_with_logs "the guest did not boot"
	printf '%s\n' 'migrate_set_parameter max-bandwidth 100G' 'migrate file:memory' >&6
	until grep -aqi 'status:\s*completed' "$run/qemu.log"; do
		((SECONDS < deadline)) || fail_with_logs "the guest could not be saved"
		echo 'info migrate' >&6
		sleep 0.2
	done
	echo quit >&6
	wait $! || fail_with_logs "QEMU failed"
	! grep -aEq "$KERNEL_REPORTS" "$run/console" || fail_with_logs "the kernel warned at boot"
	: >"$run/console"
	: >"$run/qemu.log"
}

forget_old_machines() {
	find "$cache/machines" -mindepth 1 -maxdepth 1 -type d -printf '%T@ %p\n' | sort -rn |
		tail -n "+$((SAVED_MACHINES + 1))" | while read -r _ dir; do
		rm -rf "$dir" "$dir.lock"
	done
}

start_guest() {
	local hardware plugin saved late_faults=''

	describe_machine
	saved=$cache/machines/$({
		echo "$tools ${hardware[*]} $plugin"
		cat "$top"/tests/vpmu/*.[ch] "$top"/scripts/vm.d/{init,machine.sh} "$kernel_dir/release"
	} | digest)
	mkdir -p "$run"
	mkfifo "$run"/{link.in,link.out,monitor}
	touch "$run/console"
	echo 0 >"$run/checked"
	cached "$saved" boot_and_save
	touch "$saved"
	forget_old_machines

	plugin+=$late_faults,memory=$memory
	launch "resume=$saved/registers" -incoming "file:$(escape "$saved")/memory"
	echo "$EPOCHSECONDS $kernel $top" >&7
	exec 6>&- 7>&- 8>&-
	"$top/build/vm/link" "$run/link" "$BOOT_SECONDS" true </dev/null ||
		fail_with_logs "the guest did not start"
}

# Returns the command's status, or 125 if the kernel has complained since the last command.
run_in_guest() {
	local status=0 log LC_ALL=C

	"$top/build/vm/link" "$run/link" "$timeout" "$@" || status=$?
	log=$(tail -c "+$(($(<"$run/checked") + 1))" "$run/console" | tr '\0' ' ' && echo .)
	log=${log%.}
	echo $(($(<"$run/checked") + ${#log})) >"$run/checked"
	if [[ $log =~ $KERNEL_REPORTS ]]; then
		say "the guest's kernel reported a problem:"
		status=125
	fi
	((status != 125)) || printf %s "${log//$'\r'/}" >&2
	return "$status"
}

stop_guest() {
	local pid

	if [[ -e $run/pid ]]; then
		pid=$(<"$run/pid")
		# The id may have been reused if QEMU has already gone.
		! grep -qsF "$(escape "$run")/link" "/proc/$pid/cmdline" || kill -KILL "$pid"
	fi
	rm -f "$run"/{link.in,link.out,monitor,pid,console,checked,qemu.log}
	rmdir "$run" 2>/dev/null || true
}
