// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Two regions that add up the same matrix, along its rows and down its columns.
 *
 *	cc -O2 regions.c $(pkg-config --cflags --libs pmcctl) -o regions
 *	sudo pmcctl stat -e l1_hit:u,l1_miss:u -- ./regions
 */
#include <stdio.h>

#include <pmcctl/region.h>

#define SIZE 512

static DEFINE_PMC_REGION(by_rows);
static DEFINE_PMC_REGION(by_columns);

static volatile int matrix[SIZE][SIZE];

static long sum_columns(void)
{
	PMC_REGION_SCOPE(by_columns);
	long sum = 0;

	for (int column = 0; column < SIZE; column++)
		for (int row = 0; row < SIZE; row++)
			sum += matrix[row][column];
	return sum;
}

int main(void)
{
	struct pmc_mark mark;
	long sum = 0;

	for (int row = 0; row < SIZE; row++)
		for (int column = 0; column < SIZE; column++)
			matrix[row][column] = 1;

	pmc_region_begin(&by_rows, &mark);
	for (int row = 0; row < SIZE; row++)
		for (int column = 0; column < SIZE; column++)
			sum += matrix[row][column];
	pmc_region_end(&by_rows, &mark);

	printf("%ld %ld\n", sum, sum_columns());
	return 0;
}
