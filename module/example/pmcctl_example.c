// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * A driver with regions, to copy from. Reading /proc/pmcctl_example sums a matrix twice: along its
 * rows, and down its columns. Both make the same loads; only one suits the cache. Reading
 * /proc/pmcctl_example_queries answers a batch of queries, a few of which are far worse than the rest.
 *
 *	pmcctl start 0xd1:0x01 0xd1:0x08
 *	cat /proc/pmcctl_example
 *	pmcctl stop
 */
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/vmalloc.h>
#include <pmcctl/region.h>

#define SIDE 512
#define QUERIES 200

static DEFINE_PMC_REGION(by_rows);
static DEFINE_PMC_REGION(by_columns);
static DEFINE_PMC_REGION(batch);
static DEFINE_PMC_REGION(query);
static DEFINE_PMC_REGION(reply);

static u32 (*matrix)[SIDE];

static u32 sum_by_rows(void)
{
	struct pmc_mark mark;
	unsigned int row, column;
	u32 sum = 0;

	pmc_region_begin(&by_rows, &mark);
	for (row = 0; row < SIDE; row++)
		for (column = 0; column < SIDE; column++)
			sum += READ_ONCE(matrix[row][column]);
	pmc_region_end(&by_rows, &mark);
	return sum;
}

static u32 sum_by_columns(void)
{
	unsigned int row, column;
	u32 sum = 0;
	/* This form ends wherever the function returns. */
	PMC_REGION_SCOPE(by_columns);

	for (column = 0; column < SIDE; column++)
		for (row = 0; row < SIDE; row++)
			sum += READ_ONCE(matrix[row][column]);
	return sum;
}

static int show_sums(struct seq_file *file, void *data)
{
	seq_printf(file, "by rows: %u\n", sum_by_rows());
	seq_printf(file, "by columns: %u\n", sum_by_columns());
	return 0;
}

/* Most queries are for the start of one of four rows. Every 25th is for that of a column. */
static u32 answer(unsigned int number)
{
	unsigned int cells = SIDE / 2 + number, i;
	struct pmc_mark mark;
	u32 sum = 0;

	pmc_region_begin(&query, &mark);
	for (i = 0; i < cells; i++)
		sum += number % 25 == 24 ? READ_ONCE(matrix[i][number]) :
					   READ_ONCE(matrix[number % 4][i]);
	/* This form also gives counts per cell. */
	pmc_region_end_units(&query, &mark, cells);
	return sum;
}

static void print_answer(struct seq_file *file, u32 sum)
{
	PMC_REGION_SCOPE(reply);

	seq_printf(file, "%u\n", sum);
}

static int show_queries(struct seq_file *file, void *data)
{
	PMC_REGION_SCOPE(batch);
	unsigned int number;

	for (number = 0; number < QUERIES; number++)
		print_answer(file, answer(number));
	return 0;
}

static int __init example_init(void)
{
	unsigned int i;

	matrix = vzalloc(SIDE * sizeof(*matrix));
	if (!matrix)
		return -ENOMEM;
	for (i = 0; i < SIDE; i++)
		matrix[i][i] = 1;
	if (proc_create_single("pmcctl_example", 0400, NULL, show_sums)) {
		if (proc_create_single("pmcctl_example_queries", 0400, NULL, show_queries))
			return 0;
		remove_proc_entry("pmcctl_example", NULL);
	}
	vfree(matrix);
	return -ENOMEM;
}

static void __exit example_exit(void)
{
	remove_proc_entry("pmcctl_example_queries", NULL);
	remove_proc_entry("pmcctl_example", NULL);
	vfree(matrix);
}

module_init(example_init);
module_exit(example_exit);

MODULE_DESCRIPTION("An example of pmcctl's regions");
MODULE_LICENSE("Dual MIT/GPL");
