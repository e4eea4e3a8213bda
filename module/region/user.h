/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Regions in user programs. */
#ifndef PMC_USER_H
#define PMC_USER_H

#include <linux/types.h>

/* The files of every other session give ESHUTDOWN from now on. 0: none is live. */
void pmc_user_set_session(u64 session_id);
int pmc_user_handle(u64 session_id);

#endif
