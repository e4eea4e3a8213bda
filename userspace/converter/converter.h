/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Turns the vendor's JSON files into the tables of lib/tables/format.h. */
#ifndef PMC_CONVERTER_CONVERTER_H
#define PMC_CONVERTER_CONVERTER_H

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

/* What the vendor's files say of one core type. */
struct pmc_source_core {
	char *name;
	json_t *events, *metrics; /* arrays of the vendor's objects */
	bool amd;
	uint32_t general, fixed; /* set by pmc_convert_events() */
};

/* These end the program if the vendor's data is not as expected. */
GString *pmc_convert_events(struct pmc_source_core *core);
GString *pmc_convert_metrics(const struct pmc_source_core *core);

/* "" if @object has no such text. */
static inline const char *pmc_source_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

#endif
