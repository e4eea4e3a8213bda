// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Telling a first pass that found the caches cold from a command that varies. */
#include <math.h>

#include "analysis/analysis.h"

/* Over all core types, since the scheduler may choose another for each pass. NAN: not counted. */
static double total_in(const struct pmc_record *record, enum pmc_role role, enum pmc_mode mode,
		       int pass)
{
	double total = NAN;

	pmc_for_each(const struct pmc_count, count, record->counts) {
		struct pmc_value value;

		if (count->role != role || count->mode != mode)
			continue;
		value = pmc_series_get(&count->values, pmc_at(0, pass, PMC_ALL));
		if (pmc_usable(value.status))
			total = (isnan(total) ? 0 : total) + (double)value.count;
	}
	return total;
}

static bool differ(enum pmc_role role, double least, double most, double loads)
{
	return pmc_judge_spread(role, least, most, loads) == PMC_IDENTITY_VIOLATED;
}

bool pmc_record_first_pass_cold(const struct pmc_record *record)
{
	enum pmc_role accesses = pmc_record_scheme(record)->accesses;
	bool cold = false;

	for (enum pmc_mode mode = PMC_MODE_ALL; mode <= PMC_MODE_KERNEL; mode++) {
		double loads = 0;

		for (int pass = 0; pass < record->n_passes; pass++)
			loads = fmax(loads, total_in(record, accesses, mode, pass));
		for (enum pmc_role role = 0; role < PMC_ROLE_COUNT; role++) {
			double first = total_in(record, role, mode, 0), least = NAN, most = NAN;
			int later = 0;

			if (!pmc_measures_work(role))
				continue;
			for (int pass = 1; pass < record->n_passes; pass++) {
				double total = total_in(record, role, mode, pass);

				least = fmin(least, total);
				most = fmax(most, total);
				later += !isnan(total);
			}
			if (!later || !differ(role, fmin(least, first), fmax(most, first), loads))
				continue;
			if (differ(role, least, most, loads) || (later == 1 && first < least))
				return false;
			cold |= fmax(first - most, least - first) > most - least;
		}
	}
	return cold;
}
