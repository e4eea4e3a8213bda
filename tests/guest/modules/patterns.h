/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Calls with known loads, the same in the kernel and in a program. The including file has load(),
 * pause_a_while(), of 50 ms or more, and move_to_other_cpu(). Those two return 0 if it happened.
 */
#ifndef PMC_TEST_PATTERNS_H
#define PMC_TEST_PATTERNS_H

#include <pmcctl/region.h>

#define APART __attribute__((__noinline__))

static DEFINE_PMC_REGION(sized);
static DEFINE_PMC_REGION(top);
static DEFINE_PMC_REGION(middle);
static DEFINE_PMC_REGION(bottom);
static DEFINE_PMC_REGION(unended);

/* Of 1,000 calls, 850 have @n loads, 130 five times that and 20 thirty times. A unit is 10 loads. */
static int sizes(unsigned long n)
{
	for (int i = 0; i < 1000; i++) {
		unsigned long loads = i % 50 == 49 ? 30 * n : i % 100 < 13 ? 5 * n : n;
		struct pmc_mark mark;

		pmc_region_begin(&sized, &mark);
		load(loads);
		pmc_region_end_units(&sized, &mark, loads / 10);
	}
	return 0;
}

static APART int leaf(unsigned long n, int (*between)(void))
{
	PMC_REGION_SCOPE(bottom);
	int error;

	load(n);
	error = between ? between() : 0;
	load(n);
	return error;
}

static APART int branch(unsigned long n)
{
	PMC_REGION_SCOPE(middle);

	load(3 * n);
	return pause_a_while() ?: leaf(n, move_to_other_cpu) ?: leaf(n, NULL);
}

/* Their own loads, in @n: top 1; top;middle 3; top;middle;bottom 4 in two calls; top;bottom 2. */
static int levels(unsigned long n)
{
	PMC_REGION_SCOPE(top);

	load(n);
	return branch(n) ?: leaf(n, NULL);
}

static APART void without_end(unsigned long n)
{
	struct pmc_mark mark;

	pmc_region_begin(&unended, &mark);
	load(n);
	leaf(n, NULL);
}

/* Its own loads, in @n: top 2, with those of the call that has no end; top;bottom 4 in two calls. */
static int lacks_end(unsigned long n)
{
	PMC_REGION_SCOPE(top);

	load(n);
	without_end(n);
	return pause_a_while() ?: leaf(n, NULL);
}

static APART void returns_early(unsigned long n, int early)
{
	struct pmc_mark mark;

	pmc_region_begin(&middle, &mark);
	load(n);
	if (!early)
		pmc_region_end(&middle, &mark);
}

/* Neither region is ever inside the other. 100 calls of middle end, and 100 do not. */
static int sometimes_lacks_end(unsigned long n)
{
	for (int i = 0; i < 200; i++) {
		returns_early(n, i % 2);
		leaf(n, NULL);
	}
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static APART void descend(unsigned long depth, struct pmc_mark *marks)
{
	pmc_region_begin(&middle, marks);
	load(20000);
	if (depth > 1)
		descend(depth - 1, marks + 1);
	pmc_region_end(&middle, marks);
}

/* So many levels of 20,000 loads. */
static int recursion(unsigned long depth)
{
	static struct pmc_mark marks[80];

	if (depth > sizeof(marks) / sizeof(*marks))
		return -EINVAL;
	descend(depth, marks);
	return 0;
}

static int naps(unsigned long n)
{
	PMC_REGION_SCOPE(top);

	load(n);
	return pause_a_while();
}

#endif
