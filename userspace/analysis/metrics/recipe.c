// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* A formula made ready to run: the metrics that it names are in it, and its constants worked out. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "analysis/metrics/recipe.h"
#include "lib/event/software.h"

#define IN_PROGRESS (-1)
#define MAX_BYTES (8UL * PMC_MAX_FORMULA)
#define SECONDS_IN_A_NANOSECOND 1e-9

/* The functions below return the index of a step, or a negative errno. */
struct linker {
	struct pmc_recipe *recipe;
	pmc_resolver *resolve;
	void *context;
	struct pmc_error *error;
	GHashTable *linked; /* a formula's step or IN_PROGRESS, by its scope */
	unsigned int depth;
	size_t bytes; /* of the formulas so far */
	bool named; /* the error says in which formula it is */
};

long double pmc_operate(int op, long double left, long double right)
{
	if (isnan(left) || isnan(right))
		return NAN;
	switch (op) {
	case PMC_OP_NEGATE:
		return 0 - left;
	case PMC_OP_MIN:
		return fminl(left, right);
	case PMC_OP_MAX:
		return fmaxl(left, right);
	case PMC_OP_RATIO:
		return right == 0 ? 0 : left / right;
	case '/':
		return right == 0 ? NAN : left / right;
	case '%':
		return truncl(right) == 0 ? NAN : fmodl(truncl(left), truncl(right));
	case '*':
		return left * right;
	case '+':
		return left + right;
	case '-':
		return left - right;
	case '<':
		return left < right;
	case '>':
		return left > right;
	case '&':
		return left != 0 && right != 0;
	case '|':
		return left != 0 || right != 0;
	default:
		return (left != 0) != (right != 0);
	}
}

static int refuse_depth(struct linker *linker)
{
	return pmc_fail(linker->error, -EINVAL,
			"with the metrics that it names, it is more than %d operators deep",
			PMC_MAX_STEP_DEPTH);
}

static int add(struct linker *linker, struct pmc_step step)
{
	GArray *steps = linker->recipe->steps;

	if (step.depth > PMC_MAX_STEP_DEPTH)
		return refuse_depth(linker);
	if (steps->len == PMC_MAX_STEPS)
		return pmc_fail(linker->error, -EINVAL,
				"with the metrics that it names, it has more than %d parts",
				PMC_MAX_STEPS);
	g_array_append_val(steps, step);
	return (int)steps->len - 1;
}

static int add_number(struct linker *linker, double number)
{
	return add(linker, (struct pmc_step){ PMC_OP_NUMBER, .number = number });
}

static int add_input(struct linker *linker, const char *event, double factor)
{
	struct pmc_input input = { event };

	g_array_append_val(linker->recipe->inputs, input);
	return add(linker, (struct pmc_step){ PMC_OP_NAME, .number = factor,
					      .input = linker->recipe->inputs->len - 1,
					      .degree = 1 });
}

static int degree_of(int op, int left, int right)
{
	if (op == '*' || op == '/' || op == PMC_OP_RATIO)
		return CLAMP(op == '*' ? left + right : left - right, -PMC_MAX_STEP_DEPTH, PMC_MAX_STEP_DEPTH);
	return strchr("<>&|^", op) ? 0 : left ?: right;
}

static int add_operation(struct linker *linker, struct pmc_step step)
{
	const struct pmc_recipe *recipe = linker->recipe;
	const struct pmc_step *left = pmc_step_at(recipe, step.operands[step.op == PMC_OP_IF]);
	const struct pmc_step *right = pmc_step_at(recipe, step.operands[step.n_operands - 1]);

	if (step.op != PMC_OP_IF && left->op == PMC_OP_NUMBER && right->op == PMC_OP_NUMBER)
		return add_number(linker, (double)pmc_operate(step.op, left->number, right->number));
	step.degree = degree_of(step.op, left->degree, right->degree);
	for (unsigned int i = 0; i < step.n_operands; i++)
		step.depth = MAX(step.depth, pmc_step_at(recipe, step.operands[i])->depth + 1);
	return add(linker, step);
}

static int link_formula(struct linker *linker, const struct pmc_source *source);

static int link_name(struct linker *linker, const struct pmc_source *within,
		     const struct pmc_node *node)
{
	struct pmc_meaning meaning = { PMC_MEANS_NOTHING };
	int err = linker->resolve(linker->context, within, node->name, &meaning, linker->error);
	void *known;

	if (!err && meaning.kind == PMC_MEANS_FORMULA) {
		if (!g_hash_table_lookup_extended(linker->linked, meaning.formula.scope, NULL,
						  &known))
			return link_formula(linker, &meaning.formula);
		if (GPOINTER_TO_INT(known) != IN_PROGRESS)
			return GPOINTER_TO_INT(known);
		err = pmc_fail(linker->error, -EINVAL, "%.128s is defined by way of itself",
			       meaning.formula.name);
	}
	if (err) {
		pmc_formula_locate(linker->error, within->text, node->place);
		return err;
	}
	if (meaning.kind == PMC_MEANS_NUMBER)
		return add_number(linker, meaning.number);
	if (meaning.kind == PMC_MEANS_NOTHING && !linker->recipe->lacks)
		linker->recipe->lacks = g_strdup(node->name);
	/* As in perf, it is counted in nanoseconds, and is seconds in a formula. */
	return add_input(linker, meaning.event,
			 g_str_has_prefix(node->name, PMC_DURATION_TIME) ? SECONDS_IN_A_NANOSECOND :
									   1);
}

/* What a constant condition rules out is never looked up, so its events need not exist. */
static int link_node(struct linker *linker, const struct pmc_source *within, const GArray *nodes,
		     unsigned int index)
{
	const struct pmc_node *node = pmc_node_at(nodes, index);
	struct pmc_step step = { node->op, node->n_operands };
	int result = 0;

	if (node->op == PMC_OP_NUMBER)
		return add_number(linker, node->number);
	if (++linker->depth > PMC_MAX_STEP_DEPTH)
		return refuse_depth(linker);
	if (node->op == PMC_OP_NAME)
		result = link_name(linker, within, node);
	for (unsigned int i = 0; i < node->n_operands && result >= 0; i++) {
		const struct pmc_step *operand;

		result = link_node(linker, within, nodes, node->operands[i]);
		if (result < 0)
			break;
		step.operands[i] = result;
		operand = pmc_step_at(linker->recipe, result);
		if (!i && node->op == PMC_OP_IF && operand->op == PMC_OP_NUMBER) {
			if (!isnan(operand->number))
				result = link_node(linker, within, nodes,
						   node->operands[operand->number != 0 ? 1 : 2]);
			break;
		}
		if (i + 1 == node->n_operands)
			result = add_operation(linker, step);
	}
	linker->depth--;
	return result;
}

static int link_formula(struct linker *linker, const struct pmc_source *source)
{
	g_autoptr(GArray) nodes = pmc_formula_parse(source->text, linker->error);
	int result = -EINVAL;

	g_hash_table_insert(linker->linked, source->scope, GINT_TO_POINTER(IN_PROGRESS));
	linker->bytes += strlen(source->text);
	if (linker->bytes > MAX_BYTES)
		pmc_error_set(linker->error, "the metrics that name it are too long together");
	else if (nodes)
		result = link_node(linker, source, nodes, nodes->len - 1);
	g_hash_table_insert(linker->linked, source->scope, GINT_TO_POINTER(result));
	if (result < 0 && !linker->named) {
		struct pmc_error inner = *linker->error;

		pmc_error_set(linker->error, "the formula of %.128s: %s", source->name, inner.cause);
		pmc_error_fix(linker->error, "%s", inner.fix);
		linker->named = true;
	}
	return result;
}

void pmc_recipe_reach(const struct pmc_recipe *recipe, unsigned int step, bool *needed)
{
	needed[step] = true;
	for (unsigned int i = step + 1; i--;)
		for (unsigned int k = 0; needed[i] && k < pmc_step_at(recipe, i)->n_operands; k++)
			needed[pmc_step_at(recipe, i)->operands[k]] = true;
}

/* Keeps only the steps that lead to @root, and each of their inputs once. */
static void prune(struct pmc_recipe *recipe, unsigned int root)
{
	g_autoptr(GHashTable) inputs = g_hash_table_new(g_str_hash, g_str_equal);
	g_autofree unsigned int *moved = g_new0(unsigned int, root + 1);
	g_autofree bool *needed = g_new0(bool, root + 1);
	g_autoptr(GArray) all = recipe->inputs;
	unsigned int n = 0;

	recipe->inputs = g_array_new(false, false, sizeof(struct pmc_input));
	pmc_recipe_reach(recipe, root, needed);
	for (unsigned int i = 0; i <= root && !recipe->lacks; i++) {
		struct pmc_step step = *pmc_step_at(recipe, i);

		if (!needed[i])
			continue;
		for (unsigned int k = 0; k < step.n_operands; k++)
			step.operands[k] = moved[step.operands[k]];
		if (step.op == PMC_OP_NAME) {
			struct pmc_input input = g_array_index(all, struct pmc_input, step.input);

			if (!g_hash_table_contains(inputs, input.event)) {
				g_hash_table_insert(inputs, (char *)input.event,
						    GUINT_TO_POINTER(recipe->inputs->len));
				g_array_append_val(recipe->inputs, input);
			}
			step.input = GPOINTER_TO_UINT(g_hash_table_lookup(inputs, input.event));
		}
		moved[i] = n;
		*pmc_step_at(recipe, n++) = step;
	}
	g_array_set_size(recipe->steps, n);
}

struct pmc_recipe *pmc_recipe_link(const struct pmc_source *source, pmc_resolver *resolve,
				     void *context, struct pmc_error *error)
{
	g_autoptr(GHashTable) linked = g_hash_table_new(NULL, NULL);
	struct pmc_recipe *recipe = g_new0(struct pmc_recipe, 1);
	struct linker linker = { recipe, resolve, context, error, linked };
	int root;

	recipe->steps = g_array_new(false, false, sizeof(struct pmc_step));
	recipe->inputs = g_array_new(false, false, sizeof(struct pmc_input));
	root = link_formula(&linker, source);
	if (root < 0) {
		pmc_recipe_free(recipe);
		return NULL;
	}
	prune(recipe, root);
	return recipe;
}

void pmc_recipe_free(struct pmc_recipe *recipe)
{
	if (!recipe)
		return;
	g_array_unref(recipe->steps);
	g_array_unref(recipe->inputs);
	g_free(recipe->lacks);
	g_free(recipe);
}
