/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The JSON form of a record. docs/record.md lists the keys, which are forever. */
#ifndef PMC_RECORD_JSON_H
#define PMC_RECORD_JSON_H

#include "record/record.h"

/* What was measured, without warnings and analysis. A new reference. */
json_t *pmc_record_json(const struct pmc_record *record);
/* A part of that: sets the keys of the single calls, if they were kept. */
void pmc_set_single_calls(json_t *object, const struct pmc_record *record);
/* Appends the record, or the array of records, in @text to @records. -EINVAL if it is neither. */
int pmc_records_parse(GPtrArray *records, const char *text, size_t length, struct pmc_error *error);
/* The same, but keeps each interval's sum and not its CPUs, which are most of a long record. */
int pmc_records_parse_summed(GPtrArray *records, const char *text, size_t length,
			     struct pmc_error *error);

#endif
