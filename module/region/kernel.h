/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Regions in the code of other modules. */
#ifndef PMC_KERNEL_H
#define PMC_KERNEL_H

#include <linux/types.h>

bool pmc_modules_have_regions(void);

#endif
