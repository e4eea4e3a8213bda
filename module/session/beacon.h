/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Telling running programs that a session wants their regions. */
#ifndef PMC_BEACON_H
#define PMC_BEACON_H

#include <linux/pid.h>

/* Tells @process, or with NULL every other one. Returns how many have a beacon. Hold no lock. */
int pmc_beacons_light(struct pid *process, u64 session_id);

#endif
