// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * User regions inside one another, with known loads of their own: "nesting PATTERN N".
 *
 *	five	N calls of "outer", of 100 loads and five calls of "inner" of 2,500
 *	alone	N calls of "inner", of one load
 *	slept	the same inside one call of "outer" that has slept
 *	leak	the same after a begin that has no end, and a sleep
 *	leaks	inside "outer", N times: such a begin, a sleep, and an "inner" that sleeps
 *	deep	"inner" N deep, with 2,500 loads and a sleep in each
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <pmcctl/region.h>

static DEFINE_PMC_REGION(outer);
static DEFINE_PMC_REGION(inner);
static DEFINE_PMC_REGION(abandoned);

static inline void load(long count)
{
	static long word;

	asm volatile("1: mov %1, %%rax; dec %0; jnz 1b" : "+r"(count) : "m"(word) : "rax", "cc");
}

static void alone(long calls)
{
	while (calls--) {
		PMC_REGION_SCOPE(inner);

		load(1);
	}
}

static void five(long calls)
{
	while (calls--) {
		PMC_REGION_SCOPE(outer);

		load(100);
		for (int i = 0; i < 5; i++) {
			PMC_REGION_SCOPE(inner);

			load(2500);
		}
	}
}

static void slept(long calls)
{
	PMC_REGION_SCOPE(outer);

	usleep(1000);
	alone(calls);
}

static void leak(long calls)
{
	struct pmc_mark mark;

	pmc_region_begin(&abandoned, &mark);
	usleep(1000);
	alone(calls);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void deep(long depth)
{
	PMC_REGION_SCOPE(inner);

	load(2500);
	usleep(1000);
	if (depth > 1)
		deep(depth - 1);
}

static void leaks(long calls)
{
	PMC_REGION_SCOPE(outer);

	while (calls--) {
		leak(0);
		deep(1);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(long n);
	} patterns[] = { { "five", five }, { "alone", alone }, { "slept", slept },
			 { "leak", leak }, { "leaks", leaks }, { "deep", deep } };

	for (size_t i = 0; argc == 3 && i < sizeof(patterns) / sizeof(*patterns); i++) {
		if (!strcmp(argv[1], patterns[i].name)) {
			patterns[i].run(strtol(argv[2], NULL, 10));
			return 0;
		}
	}
	errx(2, "usage: nesting PATTERN N");
}
