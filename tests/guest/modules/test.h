/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the files of pmcctl_test.ko share. */
#ifndef PMC_TEST_H
#define PMC_TEST_H

#include <linux/types.h>
#include <pmcctl/region.h>

/* Runs once. It fails with -EIO if what it is named for (a sleep, a migration) did not happen. */
struct scenario {
	const char *name;
	int (*run)(unsigned long amount);
};

extern const struct scenario pmc_test_scenarios[], pmc_test_contexts[], pmc_test_patterns[],
	pmc_test_functions[];

/* Exactly @count loads, which all hit L1. Interrupts wait, so that they add only one handler. */
void pmc_test_load(unsigned long count);

/* The thrasher is a real-time task that makes this many loads, all over a large buffer. */
#define THRASHER_LOADS 100000
int pmc_test_thrasher_prepare(void);
void pmc_test_thrasher_wake(void);
void pmc_test_thrasher_wait(void);
int pmc_test_chase(unsigned long bytes);

/* As a driver that was built against version 0.1.0 has them. */
void pmc_region_begin_v1(struct pmc_mark *mark);
void pmc_region_end_v1(struct pmc_region *region, struct pmc_mark *mark);

void pmc_test_scenarios_init(void);
int pmc_test_workload_init(void);
void pmc_test_workload_exit(void);
int pmc_test_contexts_init(void);
void pmc_test_contexts_exit(void);
int pmc_test_probed(unsigned long loads, unsigned int sleep_ms);

#endif
