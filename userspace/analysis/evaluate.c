// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Running a formula over the terms of an analysis, and judging how far its value can be trusted. */
#include <math.h>

#include "analysis/terms.h"

#define ANY_PASS (-1)
#define NOT_DONE (-2)

/* A step of the recipe, as last worked out. */
struct outcome {
	struct pmc_amount amount; /* its net value is NAN if it has none */
	uint64_t passes; /* that have all of its events */
	int pass;
	uint32_t roles;
	double overhead; /* the greatest notable share in any quotient that it rests on */
	bool is_difference, too_short;
};

struct run {
	struct pmc_terms *terms;
	const struct pmc_recipe *recipe;
	const struct pmc_term_values **inputs;
	struct outcome *outcomes;
	double numerator, denominator; /* of the last quotient */
};

static double notable_overhead(const struct outcome *outcome)
{
	struct pmc_amount amount = outcome->amount;

	/* A difference can be small beside the overhead of its terms, and yet have none of its own. */
	if (outcome->is_difference || amount.raw <= 0 ||
	    amount.overhead <= PMC_NOTABLE_OVERHEAD * amount.raw)
		return 0;
	return (double)fminl(amount.overhead / amount.raw, 1);
}

static bool overhead_spoils(const struct pmc_terms *terms, uint32_t roles, struct pmc_amount top,
			    struct pmc_amount bottom)
{
	if (roles & terms->blurred || terms->blurred == PMC_ALL_TERMS)
		return true;
	/* A long region may have nothing at some level, and so no rate there. */
	if (pmc_within_overhead(bottom) || bottom.net == 0)
		return false;
	while (roles)
		if (terms->misfit[pmc_take_role(&roles)] > PMC_HOLDS_WITHIN * fabsl(bottom.net))
			return true;
	return fabsl(top.net) < top.doubt && top.doubt > PMC_VIOLATED_OVER * fabsl(bottom.net);
}

static void divide(struct run *run, const struct pmc_step *step, struct outcome *result)
{
	const struct pmc_step *dividend = pmc_step_at(run->recipe, step->operands[0]);
	const struct outcome *top = &run->outcomes[step->operands[0]];
	const struct outcome *bottom = &run->outcomes[step->operands[1]];
	long double size = fabsl(bottom->amount.net);
	double factor = 1, value;

	/* In "1000 * a / b", what is judged is a beside b. */
	if (dividend->op == '*' &&
	    pmc_step_at(run->recipe, dividend->operands[0])->op == PMC_OP_NUMBER) {
		factor = pmc_step_at(run->recipe, dividend->operands[0])->number;
		top = &run->outcomes[dividend->operands[1]];
	}
	run->numerator = (double)top->amount.net;
	run->denominator = (double)bottom->amount.net;
	if (pmc_step_at(run->recipe, step->operands[1])->op != PMC_OP_NUMBER) {
		result->too_short |=
			overhead_spoils(run->terms, result->roles, top->amount, bottom->amount);
		result->overhead =
			fmax(result->overhead, fmax(notable_overhead(top), notable_overhead(bottom)));
		result->is_difference = false;
	} else if (size > 0) {
		result->amount.overhead = factor * top->amount.overhead / bottom->amount.net;
	}
	if (size <= bottom->amount.doubt) {
		result->amount.net = pmc_operate(step->op, top->amount.net, 0);
		return;
	}
	value = factor * run->numerator / run->denominator;
	result->amount.net = value;
	result->amount.doubt =
		(fabs(factor) * top->amount.doubt + fabs(value) * bottom->amount.doubt) / size;
}

static void combine(const struct pmc_step *step, struct pmc_amount a, struct pmc_amount b,
		    struct outcome *result)
{
	struct pmc_amount *amount = &result->amount;

	if (step->op == '+' || step->op == '-' || step->op == PMC_OP_NEGATE) {
		amount->overhead = pmc_operate(step->op, a.overhead, b.overhead);
		amount->doubt = a.doubt + (step->n_operands == 2 ? b.doubt : 0);
		result->is_difference |= step->op != '+';
	} else if (step->op == '*') {
		amount->overhead = a.overhead * b.raw + b.overhead * a.raw - a.overhead * b.overhead;
		amount->doubt = a.doubt * fabsl(b.net) + b.doubt * fabsl(a.net);
	} else if (step->op == PMC_OP_MIN || step->op == PMC_OP_MAX) {
		amount->overhead = amount->net == a.net ? a.overhead : b.overhead;
		amount->doubt = fmaxl(a.doubt, b.doubt);
	}
}

static const struct outcome *work_out(struct run *run, unsigned int index, int pass);

static void operate(struct run *run, const struct pmc_step *step, struct outcome *result)
{
	const struct outcome *a = work_out(run, step->operands[0], result->pass), *b;
	unsigned int other = step->n_operands - 1;

	if (step->op == PMC_OP_IF && a->amount.net != 0)
		other = 1;
	b = work_out(run, step->operands[other], result->pass);
	result->roles = a->roles | b->roles;
	result->overhead = fmax(a->overhead, b->overhead);
	result->too_short = a->too_short || b->too_short;
	result->is_difference = b->is_difference || (a->is_difference && step->op != PMC_OP_IF);
	if (step->op == PMC_OP_IF) {
		result->amount = isnan(a->amount.net) ? a->amount : b->amount;
		return;
	}
	result->amount.net = pmc_operate(step->op, a->amount.net, b->amount.net);
	result->amount.raw = pmc_operate(step->op, a->amount.raw, b->amount.raw);
	if (pmc_step_divides(step))
		divide(run, step, result);
	else
		combine(step, a->amount, b->amount, result);
}

/* The whole takes its events from one pass if any has them all. Otherwise each quotient does. */
static const struct outcome *work_out(struct run *run, unsigned int index, int pass)
{
	const struct pmc_step *step = pmc_step_at(run->recipe, index);
	struct outcome *result = &run->outcomes[index];
	const struct pmc_term_values *values;
	struct pmc_amount amount;

	if (pass == ANY_PASS && (pmc_step_divides(step) || index + 1 == run->recipe->steps->len))
		pass = __builtin_ffsll((long long)result->passes) - 1;
	if (result->pass == pass)
		return result;
	*result = (struct outcome){ .passes = result->passes, .pass = pass };
	if (step->op == PMC_OP_NUMBER) {
		result->amount = (struct pmc_amount){ step->number, step->number };
	} else if (step->op == PMC_OP_NAME) {
		values = run->inputs[step->input];
		amount = pass == ANY_PASS ? values->first : values->by_pass[pass];
		result->amount =
			(struct pmc_amount){ amount.net * step->number, amount.raw * step->number,
					     amount.overhead * step->number,
					     amount.doubt * step->number };
		result->roles = (1U << pmc_input_at(run->recipe, step->input)->role) & ~1U;
	} else {
		operate(run, step, result);
	}
	return result;
}

static struct outcome run_recipe(struct run *run)
{
	const struct pmc_recipe *recipe = run->recipe;
	g_autofree struct outcome *outcomes = g_new0(struct outcome, recipe->steps->len);

	for (guint i = 0; i < recipe->steps->len; i++) {
		const struct pmc_step *step = pmc_step_at(recipe, i);

		outcomes[i].pass = NOT_DONE;
		outcomes[i].passes =
			step->op == PMC_OP_NAME ? run->inputs[step->input]->passes : UINT64_MAX;
		for (unsigned int k = 0; k < step->n_operands; k++)
			outcomes[i].passes &= outcomes[step->operands[k]].passes;
	}
	run->outcomes = outcomes;
	return *work_out(run, recipe->steps->len - 1, ANY_PASS);
}

/* What is known of the inputs together. */
struct grounds {
	uint32_t roles;
	bool absent, invalid, derived, scaled, subtracted, unsubtracted;
};

static struct grounds gather_inputs(struct run *run)
{
	struct pmc_terms *terms = run->terms;
	struct grounds grounds = { 0 };

	for (guint i = 0; i < run->recipe->inputs->len; i++) {
		const struct pmc_input *input = pmc_input_at(run->recipe, i);
		struct pmc_term_state state;

		run->inputs[i] = pmc_terms_input(terms, input, &state);
		grounds.roles |= input->role ? 1U << input->role : 0;
		grounds.absent |= state.status == PMC_NOT_MEASURED;
		grounds.invalid |= state.status == PMC_INVALID;
		grounds.derived |= state.status == PMC_DERIVED;
		grounds.scaled |= state.scaled;
		grounds.subtracted |= !state.unsubtracted;
		grounds.unsubtracted |= state.unsubtracted;
	}
	return grounds;
}

struct pmc_metric pmc_evaluate(struct pmc_terms *terms, const struct pmc_formula *formula,
			       const struct pmc_recipe *recipe)
{
	const struct pmc_analysis *analysis = terms->result;
	const struct pmc_term_values *inputs[PMC_MAX_STEPS];
	struct run run = { terms, recipe, inputs };
	struct grounds grounds = gather_inputs(&run);
	struct pmc_metric metric = { .status = grounds.invalid && !grounds.absent ?
						       PMC_INVALID :
						       PMC_NOT_MEASURED };
	struct outcome outcome;

	if (grounds.absent || grounds.invalid)
		return metric;
	outcome = run_recipe(&run);
	metric.numerator = formula->is_count ? (double)outcome.amount.net : run.numerator;
	metric.denominator = !formula->is_count	       ? run.denominator :
			     analysis->scope.per_call ? analysis->calls :
							1;
	metric.withheld = outcome.too_short ? PMC_WITHHELD_TOO_SHORT : PMC_NOT_WITHHELD;
	metric.value = formula->is_count ? metric.numerator / metric.denominator :
					   (double)outcome.amount.net;
	if (metric.withheld || !isfinite(metric.value)) {
		metric.value = 0;
		return metric;
	}
	metric.unsubtracted = grounds.unsubtracted;
	metric.cross_pass =
		(!outcome.passes && recipe->inputs->len > 1) || grounds.roles & terms->cross_pass;
	metric.untrustworthy = grounds.roles & terms->suspect ||
			       (metric.cross_pass && analysis->same_work == PMC_IDENTITY_VIOLATED) ||
			       (grounds.subtracted && grounds.unsubtracted);
	if (formula->bounded && metric.value > 1 + PMC_HOLDS_WITHIN) {
		metric.withheld = PMC_WITHHELD_TOO_MANY;
		return metric;
	}
	if (formula->bounded)
		metric.value = fmin(metric.value, 1);
	metric.overhead = fmax(outcome.overhead, notable_overhead(&outcome));
	metric.scaled = grounds.scaled ||
			(pmc_calls_differ(analysis) && (metric.cross_pass || formula->is_count));
	metric.status = grounds.derived ? PMC_DERIVED : metric.scaled ? PMC_ESTIMATED : PMC_COUNTED;
	return metric;
}
