/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The files that "make events" writes and the library reads. Each is a heading and then rows of
 * cells, divided by tabs. Numbers are hex, and the enums below are the columns.
 */
#ifndef PMC_LIB_TABLES_FORMAT_H
#define PMC_LIB_TABLES_FORMAT_H

#include <stdint.h>
#include <string.h>

/* The version of the format, the file's own name, and the checksum of what follows. */
#define PMC_TABLES_HEADING "pmcctl-table 1 %s %016llx\n"
#define PMC_TABLES_INDEX "index"
#define PMC_TABLES_EVENTS ".events"
#define PMC_TABLES_METRICS ".metrics"

enum {
	PMC_INDEX_TABLE,
	PMC_INDEX_CORE_TYPE, /* empty unless the CPU is a hybrid */
	PMC_INDEX_FAMILY,
	PMC_INDEX_MODEL,
	PMC_INDEX_STEPPINGS, /* a bit for each */
	PMC_INDEX_GENERAL, /* the counters that the table's events name */
	PMC_INDEX_FIXED,
	PMC_INDEX_COLUMNS
};

enum {
	PMC_EVENTS_NAME,
	PMC_EVENTS_CONFIG,
	PMC_EVENTS_COUNTERS,
	PMC_EVENTS_MSR,
	PMC_EVENTS_MSR_VALUE,
	PMC_EVENTS_FLAGS,
	PMC_EVENTS_ERRATA,
	PMC_EVENTS_DESCRIPTION,
	PMC_EVENTS_COLUMNS
};

enum {
	PMC_METRICS_NAME,
	PMC_METRICS_FORMULA,
	PMC_METRICS_GROUPS,
	PMC_METRICS_SCALE,
	PMC_METRICS_DESCRIPTION,
	PMC_METRICS_COLUMNS
};

#define PMC_EVENT_DEPRECATED (1U << 0)
#define PMC_EVENT_ONE_MSR (1U << 1) /* no other register can hold its value */
#define PMC_EVENT_SAMPLED (1U << 2) /* it counts only with PEBS */

/* Every step can be undone, so a change within one word always changes the result. */
static inline unsigned long long pmc_tables_checksum(const char *text, size_t size)
{
	uint64_t sum = size, word;

	for (size_t at = 0; at < size; at += sizeof(word)) {
		word = 0;
		if (size - at >= sizeof(word))
			memcpy(&word, text + at, sizeof(word));
		else
			memcpy(&word, text + at, size - at);
		sum = (sum ^ word) * 0x9e3779b97f4a7c15;
		sum ^= sum >> 32;
	}
	return sum;
}

#endif
