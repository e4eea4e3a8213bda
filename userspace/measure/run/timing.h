/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Whether passes lasted as long as they should, so that their counts can be put side by side. */
#ifndef PMC_MEASURE_TIMING_H
#define PMC_MEASURE_TIMING_H

#include "record/record.h"

/* Times are in nanoseconds, by the module's clock. */
struct pmc_pass_time {
	int64_t elapsed;
	int64_t due; /* when it should have ended; 0 if any length is right */
	bool timed; /* it was --duration that ended it */
	bool suspended; /* the machine */
	bool paused; /* pmcctl, and so perhaps the command */
};

struct pmc_time_range {
	int64_t least, most; /* 0 while it is empty */
};

/* Set the first two, and zero the rest. */
struct pmc_timing {
	bool compared; /* there are several passes or runs */
	bool command_alone; /* only the command is counted, so waiting for it adds nothing */
	struct pmc_time_range tried, run, kept; /* of the timed passes */
};

/* Whether a pass that has been taken @tries times is late by so little that another may help. */
bool pmc_timing_try_again(struct pmc_timing *timing, const struct pmc_pass_time *time, int tries);
/* Returns what completes "the pass ...", if that makes its run invalid; else NULL. */
const char *pmc_timing_judge(struct pmc_timing *timing, const struct pmc_pass_time *time,
			     struct pmc_record *record);
void pmc_timing_end_run(struct pmc_timing *timing, bool valid);
/* Warns if the passes of the valid runs were of unequal length. */
void pmc_timing_warn(const struct pmc_timing *timing, struct pmc_record *record);

#endif
