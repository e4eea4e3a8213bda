/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
#ifndef PMC_TEST_BUILT_IN_H
#define PMC_TEST_BUILT_IN_H

#include <linux/seq_file.h>
#include <pmcctl/region.h>

struct pmc_built_in *pmc_cost_built_in(void);
void pmc_cost_show_built_in(struct seq_file *file);

#endif
