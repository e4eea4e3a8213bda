// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Prints the PMU's control registers, a line each with every online CPU, and the watchdog's setting. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define LINES 9
#define ON_EVERY_ZEN 6

int main(void)
{
	static const unsigned int of_vendor[][LINES] = {
		{ 0x186, 0x187, 0x188, 0x189, 0x38d, 0x38f, 0x1a4, 0x1a6, 0x1a7 },
		{ 0xc0010200, 0xc0010202, 0xc0010204, 0xc0010206, 0xc0010208, 0xc001020a,
		  0xc0000108, 0xc0000301, 0xc0000300 },
	};
	const int amd = !!__builtin_cpu_is("amd");
	const unsigned int *msrs = of_vendor[amd];
	int cpus = sysconf(_SC_NPROCESSORS_CONF), watchdog;
	char setting;

	for (size_t i = 0; i < LINES; i++) {
		printf("%#x", msrs[i]);
		for (int cpu = 0; cpu < cpus; cpu++) {
			unsigned long value;
			char path[32];
			int file;

			snprintf(path, sizeof(path), "/dev/cpu/%d/msr", cpu);
			file = open(path, O_RDONLY);
			if (pread(file, &value, sizeof(value), msrs[i]) == sizeof(value))
				printf(" %lx", value);
			else if (!cpu && (!amd || i < ON_EVERY_ZEN))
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
