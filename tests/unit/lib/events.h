/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* What the tests of machines, events and plans share. */
#ifndef PMC_TESTS_EVENTS_H
#define PMC_TESTS_EVENTS_H

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "lib/vendor/identify.h"
#include "lib/plan/plan.h"
#include "lib/common/text.h"

static inline struct pmc_machine machine_named(const char *name)
{
	struct pmc_machine machine;
	struct pmc_error error;

	if (pmc_machine_by_name(&machine, name, &error))
		fail_msg("%s", error.cause);
	return machine;
}

static inline struct pmc_event_list events_of(const struct pmc_machine *machine, const char *text)
{
	struct pmc_event_list list = {};
	struct pmc_error error;

	if (pmc_events_parse(&list, machine, text, &error))
		fail_msg("%s: %s", machine->brand, error.cause);
	return list;
}

static inline bool mentions(const struct pmc_notes *notes, const char *words)
{
	for (size_t i = 0; i < notes->count; i++)
		if (strstr(notes->lines[i], words))
			return true;
	return false;
}

static inline void assert_explains(const struct pmc_error *error, const char *words)
{
	if (!strstr(error->cause, words) && !strstr(error->fix, words))
		fail_msg("no '%s' in: %s / %s", words, error->cause, error->fix);
}

#endif
