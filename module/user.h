/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Regions in user programs. */
#ifndef PMC_USER_H
#define PMC_USER_H

#include <linux/types.h>

int pmc_user_handle(u64 session_id);

#endif
