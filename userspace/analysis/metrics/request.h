/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From -M and --metric to the formulas that a record keeps, with the meaning of every name in them. */
#ifndef PMC_ANALYSIS_METRICS_REQUEST_H
#define PMC_ANALYSIS_METRICS_REQUEST_H

#include "analysis/metrics/asked.h"
#include "lib/plan/plan.h"

/* Starts zeroed. */
struct pmc_metric_request {
	GPtrArray *names; /* of metrics and groups */
	json_t *definitions; /* the user's formulas, by name */
};

/* These take the arguments of -M and --metric. */
int pmc_request_names(struct pmc_metric_request *request, const char *list,
		      struct pmc_error *error);
int pmc_request_define(struct pmc_metric_request *request, const char *text,
		       struct pmc_error *error);
void pmc_request_clear(struct pmc_metric_request *request);

static inline bool pmc_request_is_empty(const struct pmc_metric_request *request)
{
	return !request->names && !request->definitions;
}

/*
 * plan.c: appends to @events what the metrics need, and wishes for its passes. Sets *@formulas for
 * the record. -EINVAL for a bad request, or if none of its metrics can be counted.
 */
int pmc_request_plan(const struct pmc_metric_request *request, const struct pmc_machine *machine,
		     const struct pmc_plan_options *options, struct pmc_event_list *events,
		     json_t **formulas, struct pmc_error *error);
/*
 * saved.c: adds the metrics to a finished @record. @cpu is its machine, or NULL. -ENODATA if
 * it has the counts for none of them; it then says so in its report.
 */
int pmc_request_apply(const struct pmc_metric_request *request, struct pmc_record *record,
		      const struct pmc_machine *cpu, struct pmc_error *error);

/* For those two: one core type, on which formulas are given their meaning. */
struct pmc_binding {
	const char *core_type; /* NULL unless the CPU is a hybrid */
	const struct pmc_core_type *type; /* NULL if it is not known */
	enum pmc_tristate smt;
	const struct pmc_machine *machine; /* NULL unless it is this one */
	const char *lack; /* completes "it needs EVENT, which ..." */
	/*
	 * Sets *@event to the text of the count for @text, or to NULL if there is none; a failure is
	 * bad text. With @own the event is of no use on other core types.
	 */
	int (*find)(const struct pmc_binding *binding, const char *text, bool own,
		    const char **event, struct pmc_error *error);
	/* Has its events counted, or is NULL. -E2BIG if it is @optional, and there is no room. */
	int (*adopt)(const struct pmc_binding *binding, const struct pmc_recipe *recipe,
		     bool optional, struct pmc_error *error);
	void *context;
	bool amd; /* the vendor, where @type is not known */
};

/* Adds rows to @formulas. -ENODATA if none of the metrics can be worked out. */
int pmc_request_bind(const struct pmc_metric_request *request, const struct pmc_binding *bindings,
		     size_t n, json_t *formulas, struct pmc_error *error);
/* Whether the two count the same, on the core type at @type in their machine. */
bool pmc_same_event(const struct pmc_event *a, const struct pmc_event *b, size_t type);

/* constants.c: the value of "#name". NAN if it is not known here; false if perf has no such. */
bool pmc_binding_constant(const struct pmc_binding *binding, const char *name, double *value);

#endif
