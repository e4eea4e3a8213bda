/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The metrics that were asked for: from the formulas that a record keeps to recipes over its counts. */
#ifndef PMC_ANALYSIS_METRICS_ASKED_H
#define PMC_ANALYSIS_METRICS_ASKED_H

#include "analysis/formulas.h"
#include "analysis/scope.h"

#define PMC_MAX_FORMULAS 2048 /* in a record, with those that others name */

/* One metric on one core type. Its strings belong to the record. */
struct pmc_asked {
	enum pmc_metric_id id; /* a standard metric is worked out as it always is */
	struct pmc_count_group group; /* in whose analysis it has its value */
	struct pmc_recipe *recipe; /* NULL if it cannot be worked out */
	const char *note; /* why not */
	const char *meaning;
	double scale; /* of the formula's value */
	bool approximate;
};

/*
 * Makes @record->asked from @record->formulas, once it has its counts. Do so for every record
 * before analysing any.
 */
int pmc_asked_link(struct pmc_record *record, struct pmc_error *error);
/* The first that has this id and, unless @group is NULL, that group. Or NULL. */
const struct pmc_asked *pmc_asked_find(const struct pmc_record *record, enum pmc_metric_id id,
				       const struct pmc_count_group *group);

/* A clock has none. */
bool pmc_count_has_rings(const struct pmc_count *count);

/* For request.c. The rows of @formulas are those of docs/record.md. */
/* The rows by core type and name. */
GHashTable *pmc_formulas_index(const json_t *formulas);
void pmc_formulas_index_add(GHashTable *index, json_t *row);
json_t *pmc_formulas_find(GHashTable *index, const char *core_type, const char *name);
struct pmc_source pmc_formulas_source(json_t *row);
/* Its context is the index, and its scopes are rows. */
pmc_resolver pmc_formulas_resolve;

static inline const char *pmc_row_text(const json_t *row, const char *key)
{
	return json_string_value(json_object_get(row, key));
}

#endif
