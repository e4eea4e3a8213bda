/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* /dev/pmcctl. */
#ifndef PMC_DEVICE_H
#define PMC_DEVICE_H

#include <linux/miscdevice.h>

extern struct miscdevice pmc_device;

#endif
