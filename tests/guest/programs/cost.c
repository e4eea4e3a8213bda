// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What things cost from user space, by the emulator's ground truth. Each prints the least of
 * many tries, which is the one that met no interrupt.
 *
 *	cost switch       a round trip to "cost peer" on the same CPU: instructions, MSR accesses
 *	cost peer         answers it, for ever; both use the pipes /tmp/ping and /tmp/pong
 *	cost perf-group   two read()s of a perf group of four events: instructions
 *	cost syscall      getppid(): instructions
 *	cost run COMMAND  a command, on all CPUs: instructions
 *	cost once COMMAND the same, with one try
 *	cost pmu COMMAND  a command, run once: a line for each CPU with its MSR accesses and rdpmcs
 */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../modules/truth.h"

static int ping, pong, group = -1;
static char **command;

static void open_pipes(void)
{
	ping = open("/tmp/ping", O_RDWR);
	pong = open("/tmp/pong", O_RDWR);
	if (ping < 0 || pong < 0)
		err(1, "pipes");
}

static void round_trip(void)
{
	char byte = 0;

	if (write(ping, &byte, 1) != 1 || read(pong, &byte, 1) != 1)
		err(1, "round trip");
}

static void open_group(void)
{
	static const unsigned long configs[] = { 0x01d1, 0x08d1, 0x40d1, 0x81d0 };

	for (int i = 0; i < 4; i++) {
		struct perf_event_attr attr = {
			.type = PERF_TYPE_RAW,
			.size = sizeof(attr),
			.config = configs[i],
			.read_format = PERF_FORMAT_GROUP,
		};
		int event = syscall(SYS_perf_event_open, &attr, 0, -1, group, 0);

		if (event < 0)
			err(1, "perf_event_open");
		if (group < 0)
			group = event;
	}
}

static void read_group_twice(void)
{
	unsigned long values[5];

	for (int i = 0; i < 2; i++)
		if (read(group, values, sizeof(values)) != sizeof(values))
			err(1, "read");
}

static void run_command(void)
{
	pid_t child;
	int status;

	if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) ||
	    waitpid(child, &status, 0) < 0 || status)
		errx(1, "%s failed", command[0]);
}

static unsigned long truth_of(int cpu, enum truth what)
{
	cpu_set_t allowed, only;
	unsigned long total;

	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	if (sched_getaffinity(0, sizeof(allowed), &allowed) ||
	    sched_setaffinity(0, sizeof(only), &only))
		err(1, "CPU %d", cpu);
	total = truth(what);
	sched_setaffinity(0, sizeof(allowed), &allowed);
	return total;
}

static unsigned long instructions_everywhere(int cpus)
{
	unsigned long sum = 0;

	for (int cpu = 0; cpu < cpus; cpu++)
		sum += truth_of(cpu, TRUE_INSTRUCTIONS);
	return sum;
}

static void show_run(int cpus, int tries)
{
	unsigned long least = ULONG_MAX;

	for (int i = 0; i < tries; i++) {
		unsigned long before = instructions_everywhere(cpus), cost;

		run_command();
		cost = instructions_everywhere(cpus) - before;
		least = cost < least ? cost : least;
	}
	printf("%lu\n", least);
}

static void show_pmu(int cpus)
{
	unsigned long msrs[CPU_SETSIZE], rdpmcs[CPU_SETSIZE];

	for (int cpu = 0; cpu < cpus; cpu++) {
		msrs[cpu] = truth_of(cpu, TRUE_MSR_ACCESSES);
		rdpmcs[cpu] = truth_of(cpu, TRUE_RDPMCS);
	}
	run_command();
	for (int cpu = 0; cpu < cpus; cpu++)
		printf("%lu %lu\n", truth_of(cpu, TRUE_MSR_ACCESSES) - msrs[cpu],
		       truth_of(cpu, TRUE_RDPMCS) - rdpmcs[cpu]);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	int cpus = sysconf(_SC_NPROCESSORS_ONLN);
	char byte;

	command = argv + 2;
	if (!strcmp(mode, "switch")) {
		open_pipes();
		printf("%ld ", (long)(LEAST(TRUE_INSTRUCTIONS, 500, round_trip()) -
				      LEAST(TRUE_INSTRUCTIONS, 2000, (void)0)));
		printf("%ld\n", (long)(LEAST(TRUE_MSR_ACCESSES, 100, round_trip()) -
				       LEAST(TRUE_MSR_ACCESSES, 100, (void)0)));
	} else if (!strcmp(mode, "peer")) {
		open_pipes();
		while (read(ping, &byte, 1) == 1 && write(pong, &byte, 1) == 1)
			;
	} else if (!strcmp(mode, "perf-group")) {
		open_group();
		printf("%ld\n", (long)(LEAST(TRUE_INSTRUCTIONS, 2000, read_group_twice()) -
				       LEAST(TRUE_INSTRUCTIONS, 2000, (void)0)));
	} else if (!strcmp(mode, "run") && argc > 2) {
		show_run(cpus, 5);
	} else if (!strcmp(mode, "once") && argc > 2) {
		show_run(cpus, 1);
	} else if (!strcmp(mode, "syscall")) {
		printf("%ld\n", (long)(LEAST(TRUE_INSTRUCTIONS, 2000, getppid()) -
				       LEAST(TRUE_INSTRUCTIONS, 2000, (void)0)));
	} else if (!strcmp(mode, "pmu") && argc > 2) {
		show_pmu(cpus);
	} else {
		errx(2, "unknown mode");
	}
	return 0;
}
