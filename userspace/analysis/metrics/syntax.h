/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* perf's language of formulas: from text to a tree. */
#ifndef PMC_ANALYSIS_METRICS_SYNTAX_H
#define PMC_ANALYSIS_METRICS_SYNTAX_H

#include <glib.h>

#include "lib/common/error.h"

#define PMC_MAX_FORMULA 16384 /* bytes */
#define PMC_MAX_NESTING 64

/* A binary operator is its own character. */
enum pmc_operator {
	PMC_OP_NUMBER,
	PMC_OP_NAME, /* of an event or a metric; or "#constant", or "function(name)" */
	PMC_OP_NEGATE,
	PMC_OP_MIN,
	PMC_OP_MAX,
	PMC_OP_RATIO, /* d_ratio(): a division that gives 0 for a divisor of 0 */
	PMC_OP_IF, /* of the condition, the value if it holds, and the value if not */
};

struct pmc_node {
	int op;
	unsigned int n_operands, operands[3]; /* indexes of earlier nodes */
	double number;
	char *name; /* without its backslashes */
	size_t place; /* in the text, from 0 */
};

#define pmc_node_at(nodes, i) (&g_array_index(nodes, struct pmc_node, i))

/* The pmc_nodes of @text, the root last; or NULL. */
GArray *pmc_formula_parse(const char *text, struct pmc_error *error);
/* Puts "at character N, before 'TEXT': " in front of the cause of @error. */
void pmc_formula_locate(struct pmc_error *error, const char *text, size_t place);

#endif
