/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Taking checked values out of a saved record. After the first fault, nothing more is taken. */
#ifndef PMC_RECORD_JSON_READ_H
#define PMC_RECORD_JSON_READ_H

#include "record/json.h"

struct pmc_reader {
	struct pmc_record *record;
	struct pmc_error *error;
	char place[96]; /* for messages: "counts[2]." */
	size_t n_cells; /* one for each event of each region in each pass */
	size_t size; /* of the text */
	GPtrArray *deferred; /* see pmc_read_deferred() */
	bool summed; /* see pmc_records_parse_summed() */
	int err;
};

/* Sets the fault that @key @problem, unless there was an earlier fault. */
void pmc_read_refuse(struct pmc_reader *reader, const char *key, const char *problem);
/* The same for the result of adding to the record. */
void pmc_read_check(struct pmc_reader *reader, const char *key, int err);

/* The value of @key if it has @type; NULL if it is absent or null, or after a fault. */
json_t *pmc_read_typed(struct pmc_reader *reader, const json_t *object, const char *key,
		       json_type type);
/* The text of @key, which lasts as long as the record. Absent is a fault, and gives "". */
const char *pmc_read_required_text(struct pmc_reader *reader, const json_t *object,
				   const char *key);
/* @value as a whole number from 0 to @max. NULL is a fault. */
uint64_t pmc_read_whole(struct pmc_reader *reader, const json_t *value, const char *key,
			uint64_t max);
/* The same for @key of @object, where absent or null gives 0. */
uint64_t pmc_read_optional(struct pmc_reader *reader, const json_t *object, const char *key,
			   uint64_t max);
/* A key such as "12" of the object @key, as a part. */
struct pmc_part pmc_read_part(struct pmc_reader *reader, enum pmc_part_kind kind, const char *text,
			      const char *key);

/* json_deferred.c */
/* Parses @text, in which each object that goes to @deferred becomes its index and its line ends. */
json_t *pmc_read_load(const char *text, size_t length, GPtrArray *deferred, json_error_t *fault);
/*
 * A new reference to the object under @key, or NULL. In a long record it is parsed only now, and
 * the saved JSON has a number in its place.
 */
json_t *pmc_read_deferred(struct pmc_reader *reader, const json_t *object, const char *key);

/* json_read_values.c */
void pmc_read_series(struct pmc_reader *reader, const json_t *object, const struct pmc_count *count,
		     struct pmc_series *series, const struct pmc_record_region *region);
void pmc_read_intervals(struct pmc_reader *reader, const json_t *object, struct pmc_count *count);
/* Its histogram and intervals, after its series. */
void pmc_read_region_details(struct pmc_reader *reader, const json_t *object,
			     struct pmc_record_region *region, const struct pmc_count *count);

/* The values of @owner, after those of the whole in @series. */
void pmc_read_owner_series(struct pmc_reader *reader, const json_t *object,
			   const struct pmc_count *count, struct pmc_series *series,
			   const struct pmc_record_region *region, struct pmc_part owner);

/* json_owners.c: the "parts" of @object, which is the record or its @region, after its counts. */
void pmc_read_owners(struct pmc_reader *reader, const json_t *object,
		     struct pmc_record_region *region);

/* single_calls.c */
void pmc_read_single_calls(struct pmc_reader *reader, const json_t *object);

#endif
