/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A saved record lists the analysis's warnings among its own. They are known by their endings, so
 * that they can be worked out afresh; an ending that was ever saved must stay here.
 */
#ifndef PMC_RECORD_WARNING_H
#define PMC_RECORD_WARNING_H

#include <stdbool.h>

enum pmc_warning_ending {
	PMC_ENDING_VIOLATED,
	PMC_ENDING_UNLIKE_WORK,
	PMC_ENDING_UNLIKE_CALLS,
	PMC_ENDING_COLD,
	PMC_ENDING_TOO_SHORT,
	PMC_ENDING_NOT_SUBTRACTED,
	PMC_ENDING_INVALID_RUNS,
	PMC_ENDING_PARTS,
	PMC_ENDINGS
};

extern const char *const pmc_endings[PMC_ENDINGS];

bool pmc_is_analysis_warning(const char *text);

#endif
