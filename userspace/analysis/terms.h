/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The terms that formulas are applied to: each role's count in each pass, made comparable. */
#ifndef PMC_ANALYSIS_TERMS_H
#define PMC_ANALYSIS_TERMS_H

#include "analysis/analysis.h"

/* Terms are looked for together in this many passes; later ones count as cross-pass. */
#define PMC_SEARCHED_PASSES 64
#define PMC_ALL_TERMS UINT32_MAX /* as a set of roles: events without a role too */

/*
 * Residuals on real machines run from 0.02% in one pass, through 2% when multiplexed, to 13% and
 * more for heavy multiplexing or tiny counts. A real failure was 99.8%.
 */
#define PMC_HOLDS_WITHIN 0.01
#define PMC_VIOLATED_OVER 0.05

/*
 * The exact mean of the runs. In a region it is for pmc_analysis.calls calls, however many its own
 * pass had. A long double holds any 64-bit count.
 */
struct pmc_amount {
	long double net; /* less the overhead, if the scope asks for that */
	long double raw;
	long double overhead; /* of @raw, what the markers counted, whether subtracted or not */
	long double doubt; /* how far what was subtracted may be off */
};

static inline bool pmc_within_overhead(struct pmc_amount amount)
{
	return amount.net <= amount.doubt && amount.raw + amount.doubt > amount.net;
}

struct pmc_term_values {
	struct pmc_amount *by_pass; /* PMC_SEARCHED_PASSES of them */
	uint64_t passes; /* which of those are set */
	struct pmc_amount first, smallest, largest; /* over the passes */
	unsigned int n; /* of passes */
};

struct pmc_terms {
	struct pmc_analysis *result;
	struct pmc_term_values roles[PMC_ROLE_COUNT];
	struct pmc_amount (*by_pass)[PMC_SEARCHED_PASSES]; /* by role; too large to clear */
	GHashTable *others; /* by count, those without a role that formulas have needed; or NULL */
	double evidence; /* times an amount: what the pass with the fewest calls counted */
	/* Sets of roles. */
	uint32_t measured, derived, invalid, scaled;
	uint32_t cross_pass; /* derived from several passes */
	uint32_t unsubtracted; /* their overhead is not known */
	uint32_t suspect; /* in a violated identity */
	uint32_t blurred; /* too little of them is left to tell from the overhead */
	/* By role: the most by which the overhead itself fails an identity. */
	double misfit[PMC_ROLE_COUNT];
};

struct pmc_term_state {
	enum pmc_status status;
	bool scaled, unsubtracted;
};

/* Some roles' amounts, from one pass if any has them all. */
struct pmc_selection {
	struct pmc_amount value[PMC_ROLE_COUNT];
	int pass; /* -1 if there is none */
	bool cross_pass;
};

static inline enum pmc_role pmc_take_role(uint32_t *set)
{
	enum pmc_role role = __builtin_ctz(*set);

	*set &= *set - 1;
	return role;
}

/* @terms has only @result, with its scope, and @by_pass. Sets the result's terms and calls. */
void pmc_terms_gather(struct pmc_terms *terms, const struct pmc_record *record);
/* The values of an event of a formula, which mean nothing unless the status in @state is usable. */
const struct pmc_term_values *pmc_terms_input(struct pmc_terms *terms, const struct pmc_input *input,
					      struct pmc_term_state *state);
void pmc_terms_select(const struct pmc_terms *terms, uint32_t set, struct pmc_selection *selection);
/* The roles of @plus less those of @minus. Their doubts all add up. */
struct pmc_amount pmc_terms_sum(const struct pmc_selection *selection, uint32_t plus,
				uint32_t minus);

/* evaluate.c */
struct pmc_metric pmc_evaluate(struct pmc_terms *terms, const struct pmc_formula *formula,
			       const struct pmc_recipe *recipe);

#endif
