/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A formula made ready to run: the metrics that it names are in it, and its constants worked out. */
#ifndef PMC_ANALYSIS_METRICS_RECIPE_H
#define PMC_ANALYSIS_METRICS_RECIPE_H

#include "analysis/metrics/syntax.h"
#include "record/record.h"

#define PMC_MAX_STEPS 4096
#define PMC_MAX_STEP_DEPTH 400 /* of operators within operators, through all the metrics named */

/* Who wrote a formula. Its names are looked up there. */
struct pmc_source {
	const char *name, *text;
	void *scope; /* the resolver's own, and different for each formula */
};

/* What a name in a formula stands for. Its strings must outlive the recipe. */
struct pmc_meaning {
	enum {
		PMC_MEANS_NOTHING, /* it is well formed, but cannot be had */
		PMC_MEANS_NUMBER,
		PMC_MEANS_EVENT,
		PMC_MEANS_FORMULA,
	} kind;
	double number;
	const char *event;
	struct pmc_source formula;
};

typedef int pmc_resolver(void *context, const struct pmc_source *within, const char *name,
			 struct pmc_meaning *meaning, struct pmc_error *error);

/* A node whose name has become an event. */
struct pmc_step {
	int op;
	unsigned int n_operands, operands[3];
	double number; /* of an event: what its count is multiplied by */
	unsigned int input; /* of an event */
	int degree; /* 1 for a number of events, 0 for a ratio of two */
	unsigned int depth;
};

struct pmc_input {
	const char *event;
	/* For the caller to set. With a role, it is the role's term in the analysis. */
	const struct pmc_count *count;
	enum pmc_role role;
};

struct pmc_recipe {
	GArray *steps; /* of pmc_step, each after its operands, the result last; all are needed */
	GArray *inputs; /* of pmc_input */
	char *lacks; /* the first name that cannot be had; it then has no steps. Or NULL. */
};

#define pmc_step_at(recipe, i) (&g_array_index((recipe)->steps, struct pmc_step, i))
#define pmc_input_at(recipe, i) (&g_array_index((recipe)->inputs, struct pmc_input, i))

/* NULL for bad syntax, a cycle or too great a size, or if @resolve fails. */
struct pmc_recipe *pmc_recipe_link(const struct pmc_source *source, pmc_resolver *resolve,
				     void *context, struct pmc_error *error);
void pmc_recipe_free(struct pmc_recipe *recipe);

static inline bool pmc_step_divides(const struct pmc_step *step)
{
	return step->op == '/' || step->op == PMC_OP_RATIO;
}

/* Whether its value is a number of events. */
static inline bool pmc_recipe_counts(const struct pmc_recipe *recipe)
{
	return pmc_step_at(recipe, recipe->steps->len - 1)->degree == 1;
}

/* Sets the element of @needed, which starts false, for @step and each step that it rests on. */
void pmc_recipe_reach(const struct pmc_recipe *recipe, unsigned int step, bool *needed);
/* Any operator but PMC_OP_IF. NAN if it has no value. */
long double pmc_operate(int op, long double left, long double right);

#endif
