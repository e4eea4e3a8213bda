// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The endings by which the analysis's warnings are known in a saved record. */
#include <glib.h>

#include "record/warning.h"

const char *const pmc_endings[PMC_ENDINGS] = {
	[PMC_ENDING_VIOLATED] = "so the rates that rest on them are untrustworthy",
	[PMC_ENDING_UNLIKE_WORK] = "so figures that mix passes are untrustworthy",
	[PMC_ENDING_UNLIKE_CALLS] = "so figures that mix passes are estimated by the call",
	[PMC_ENDING_COLD] = "--warmup 1 runs the command once before counting",
	[PMC_ENDING_TOO_SHORT] = "so rates are left out; measure more work in each call",
	[PMC_ENDING_NOT_SUBTRACTED] = "so it was not subtracted",
	[PMC_ENDING_INVALID_RUNS] = "left out of every mean, spread and rate",
	[PMC_ENDING_PARTS] = "so the parts are untrustworthy",
};

bool pmc_is_analysis_warning(const char *text)
{
	for (size_t i = 0; i < PMC_ENDINGS; i++)
		if (g_str_has_suffix(text, pmc_endings[i]))
			return true;
	return false;
}
