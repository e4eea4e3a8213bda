// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The patterns of calls, in a program: "patterns NAME TIMES AMOUNT". It prints its process's id. */
#include <err.h>
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static inline void load(unsigned long count)
{
	static long word;

	asm volatile("1: mov %1, %%rax; dec %0; jnz 1b" : "+r"(count) : "m"(word) : "rax", "cc");
}

static int pause_a_while(void)
{
	return usleep(50000);
}

static int move_to_other_cpu(void)
{
	int cpu = sched_getcpu() ? 0 : (int)sysconf(_SC_NPROCESSORS_ONLN) - 1;
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return sched_setaffinity(0, sizeof(set), &set) || sched_getcpu() != cpu;
}

#include "../modules/patterns.h"

static void *run_sizes(void *n)
{
	sizes(*(unsigned long *)n);
	return NULL;
}

static int in_three_threads(unsigned long n)
{
	pthread_t threads[3];

	for (int i = 0; i < 3; i++)
		if (pthread_create(&threads[i], NULL, run_sizes, &n))
			return 1;
	for (int i = 0; i < 3; i++)
		pthread_join(threads[i], NULL);
	return 0;
}

/* A region of @n loads, around the test module's "process" of 3 @n. */
static int around_kernel(unsigned long n)
{
	PMC_REGION_SCOPE(top);
	FILE *file = fopen("/proc/pmcctl_test", "w");

	load(n);
	return !file || fprintf(file, "process 1 %lu", 3 * n) < 0 || fclose(file);
}

/* Region i has i + 1 times @n loads. The last two names differ only after 200 bytes. */
static int named(unsigned long n)
{
	char name[256];

	for (int i = 0; i < 4; i++) {
		struct pmc_region *region;
		struct pmc_mark mark;

		snprintf(name, sizeof(name), "map<int, \"%*d\">", i < 2 ? 1 : 200, i);
		region = pmc_region_named(name);
		if (region != pmc_region_named(name))
			return 1;
		memset(name, 'x', sizeof(name));
		pmc_region_begin(region, &mark);
		load((i + 1) * n);
		pmc_region_end(region, &mark);
	}
	return 0;
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(unsigned long n);
	} patterns[] = { { "sizes", sizes },
			 { "levels", levels },
			 { "lacks-end", lacks_end },
			 { "sometimes-lacks-end", sometimes_lacks_end },
			 { "recursion", recursion },
			 { "naps", naps },
			 { "threads", in_three_threads },
			 { "around-kernel", around_kernel },
			 { "named", named } };

	for (size_t i = 0; argc == 4 && i < sizeof(patterns) / sizeof(*patterns); i++) {
		if (strcmp(argv[1], patterns[i].name))
			continue;
		printf("%d\n", getpid());
		for (long times = strtol(argv[2], NULL, 10); times; times--)
			if (patterns[i].run(strtoul(argv[3], NULL, 10)))
				errx(1, "%s failed", argv[1]);
		return 0;
	}
	errx(2, "usage: patterns NAME TIMES AMOUNT");
}
