// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Sets libpfm4 up for itself, and then has libpmcctl read a name in each of two threads. */
#include <err.h>
#include <link.h>
#include <perfmon/pfmlib.h>
#include <pthread.h>
#include <stdio.h>

#include "lib/event/event.h"
#include "lib/vendor/identify.h"

static struct pmc_machine haswell;
static struct pmc_event_list events;

static void *add(void *name)
{
	struct pmc_error error;

	if (pmc_events_parse(&events, &haswell, name, &error))
		errx(1, "%s; %s", error.cause, error.fix);
	return NULL;
}

static int count_object(struct dl_phdr_info *info, size_t size, void *unused)
{
	return (int)info->dlpi_adds;
}

int main(void)
{
	int objects = dl_iterate_phdr(count_object, NULL);
	pthread_t thread;

	pfm_initialize();
	pmc_machine_by_name(&haswell, "haswell", NULL);
	add("cycles,r01d1,mem_load_retired.l2_hit");
	if (dl_iterate_phdr(count_object, NULL) != objects)
		errx(1, "built-in events loaded a library");
	add("icache.misses");
	pthread_create(&thread, NULL, add, "uops_issued.stall_cycles");
	pthread_join(thread, NULL);
	if (pfm_find_event("skl::L1D") < 0 || pfm_find_event("hsw::L1D") >= 0)
		errx(1, "the program's own libpfm4 has changed");
	printf("%#lx %#lx\n", events.events[3].on[0].config, events.events[4].on[0].config);
	return 0;
}
