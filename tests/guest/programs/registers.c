// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Prints the PMU's control registers, a line each with every online CPU, and the watchdog's setting. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
	static const int msrs[] = { 0x186, 0x187, 0x188, 0x189, 0x38d, 0x38f, 0x1a4, 0x1a6, 0x1a7 };
	int cpus = sysconf(_SC_NPROCESSORS_CONF), watchdog;
	char setting;

	for (size_t i = 0; i < sizeof(msrs) / sizeof(*msrs); i++) {
		printf("%#x", msrs[i]);
		for (int cpu = 0; cpu < cpus; cpu++) {
			unsigned long value;
			char path[32];
			int file;

			snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
			file = open(path, O_RDONLY);
			if (pread(file, &value, sizeof(value), msrs[i]) == sizeof(value))
				printf(" %lx", value);
			else if (!cpu)
				err(1, "%s", path);
			close(file);
		}
		putchar('\n');
	}
	watchdog = open("/proc/sys/kernel/nmi_watchdog", O_RDONLY);
	if (read(watchdog, &setting, 1) != 1)
		err(1, "nmi_watchdog");
	printf("%c\n", setting);
	return 0;
}
