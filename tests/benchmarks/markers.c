// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What an empty region costs in a program, with our markers and with others', all from shared
 * libraries. Prints its instructions, loads and cache lines, by the emulator's ground truth.
 *
 *	markers pmcctl | papi-read | papi-region | likwid
 */
#include <err.h>
#include <likwid.h>
#include <papi.h>
#include <stdio.h>
#include <string.h>

#include <pmcctl/region.h>

#include "../guest/modules/truth.h"

#define SHOW(operation) SHOW_COSTS(operation, fprintf, stdout)

static DEFINE_PMC_REGION(empty);

static void check(int result)
{
	if (result < 0)
		errx(1, "PAPI: %s", PAPI_strerror(result));
}

static void show_papi_read(void)
{
	static const char *const events[] = { "MEM_LOAD_UOPS_RETIRED:L1_HIT",
					      "MEM_LOAD_UOPS_RETIRED:L1_MISS",
					      "MEM_LOAD_UOPS_RETIRED:HIT_LFB",
					      "MEM_UOPS_RETIRED:ALL_LOADS" };
	long long first[4], second[4];
	int set = PAPI_NULL;

	check(PAPI_library_init(PAPI_VER_CURRENT));
	check(PAPI_create_eventset(&set));
	for (int i = 0; i < 4; i++)
		check(PAPI_add_named_event(set, events[i]));
	check(PAPI_start(set));
	if (!PAPI_get_component_info(0)->fast_counter_read)
		errx(1, "PAPI does not use rdpmc");
	check(PAPI_read(set, first));
	SHOW(PAPI_read(set, first); PAPI_read(set, second));
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	struct pmc_mark mark;

	if (!strcmp(mode, "pmcctl")) {
		SHOW(pmc_region_begin(&empty, &mark); pmc_region_end(&empty, &mark));
	} else if (!strcmp(mode, "papi-read")) {
		show_papi_read();
	} else if (!strcmp(mode, "papi-region")) {
		check(PAPI_hl_region_begin("empty"));
		check(PAPI_hl_region_end("empty"));
		SHOW(PAPI_hl_region_begin("empty"); PAPI_hl_region_end("empty"));
	} else if (!strcmp(mode, "likwid")) {
		likwid_markerInit();
		if (likwid_markerStartRegion("empty") || likwid_markerStopRegion("empty"))
			errx(1, "likwid's markers do not count");
		SHOW(likwid_markerStartRegion("empty"); likwid_markerStopRegion("empty"));
		likwid_markerClose();
	} else {
		errx(2, "unknown mode");
	}
	return 0;
}
