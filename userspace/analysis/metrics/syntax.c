// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * perf's language of formulas: from text to a tree. Tokens and precedence are those of Linux's
 * tools/perf/util/expr.l and expr.y, but a character that perf would skip is refused.
 */
#include <math.h>
#include <stdbool.h>
#include <string.h>

#include "analysis/metrics/syntax.h"

#define DIGITS "0123456789"
#define QUOTED 24 /* characters of the text, in a message */

/* From the loosest to the tightest. Each binds to the left. */
static const char *const levels[] = { "|", "^", "&", "<>", "+-", "*/%" };

static const struct {
	const char *name;
	enum pmc_operator op; /* PMC_OP_NAME: it takes a name, and not two formulas */
} functions[] = {
	{ "min", PMC_OP_MIN },	       { "max", PMC_OP_MAX },
	{ "d_ratio", PMC_OP_RATIO },   { "has_event", PMC_OP_NAME },
	{ "aggr_nr", PMC_OP_NAME },    { "source_count", PMC_OP_NAME },
	{ "strcmp_cpuid_str", PMC_OP_NAME },
};

struct parser {
	const char *text, *next;
	GArray *nodes;
	unsigned int depth;
	struct pmc_error *error;
	bool failed; /* nothing is read from then on */
};

void pmc_formula_locate(struct pmc_error *error, const char *text, size_t place)
{
	struct pmc_error inner = *error;

	if (text[place])
		pmc_error_set(error, "at character %zu, '%.*s%s': %s", place + 1, QUOTED,
			      text + place, strlen(text + place) > QUOTED ? "..." : "", inner.cause);
	else
		pmc_error_set(error, "at character %zu, its end: %s", place + 1, inner.cause);
	pmc_error_fix(error, "%s", inner.fix);
}

static unsigned int refuse(struct parser *parser, const char *why)
{
	if (!parser->failed) {
		pmc_error_set(parser->error, "%s", why);
		pmc_formula_locate(parser->error, parser->text, parser->next - parser->text);
	}
	parser->failed = true;
	parser->next = "";
	return 0;
}

static char peek(struct parser *parser)
{
	while (g_ascii_isspace(*parser->next))
		parser->next++;
	return *parser->next;
}

static size_t name_length(const char *text)
{
	size_t n = 0;

	/* Between two '@', some of Linux's own formulas leave the backslash of '=' out. */
	for (bool in_pmu = false;; n++) {
		if (text[n] == '\\' && text[n + 1] && strchr("-,=", text[n + 1]))
			n++;
		else if (!g_ascii_isalnum(text[n]) &&
			 !(text[n] && strchr(in_pmu ? "_.:@?=" : "_.:@?", text[n])))
			return n;
		in_pmu ^= text[n] == '@';
	}
}

static size_t number_length(const char *text)
{
	size_t whole = strspn(text, DIGITS), point = text[whole] == '.';
	size_t n = whole + point + (point ? strspn(text + whole + 1, DIGITS) : 0), sign;

	if (n == point)
		return 0;
	sign = text[n] == 'e' && text[n + 1] == '-';
	if (text[n] == 'e' && g_ascii_isdigit(text[n + 1 + sign]))
		n += 1 + sign + strspn(text + n + 1 + sign, DIGITS);
	return n;
}

static bool is_word(struct parser *parser, const char *word)
{
	return peek(parser) && g_str_has_prefix(parser->next, word) &&
	       name_length(parser->next) == strlen(word);
}

static bool take_word(struct parser *parser, const char *word)
{
	if (!is_word(parser, word))
		return false;
	parser->next += strlen(word);
	return true;
}

static void expect(struct parser *parser, char sign)
{
	char why[] = "'?' is missing";

	why[1] = sign;
	if (peek(parser) == sign)
		parser->next++;
	else
		refuse(parser, why);
}

static unsigned int add(struct parser *parser, struct pmc_node node)
{
	g_array_append_val(parser->nodes, node);
	return parser->nodes->len - 1;
}

static char *take_name(struct parser *parser, size_t length)
{
	GString *name = g_string_new(NULL);

	for (; length; length--, parser->next++)
		if (*parser->next != '\\')
			g_string_append_c(name, *parser->next);
	return g_string_free(name, false);
}

static unsigned int parse_choice(struct parser *parser);

static unsigned int parse_call(struct parser *parser, const char *function, struct pmc_node node)
{
	expect(parser, '(');
	if (node.op != PMC_OP_NAME) {
		node.operands[node.n_operands++] = parse_choice(parser);
		expect(parser, ',');
		node.operands[node.n_operands++] = parse_choice(parser);
	} else if (peek(parser) && name_length(parser->next)) {
		g_autofree char *name = take_name(parser, name_length(parser->next));

		node.name = g_strdup_printf("%s(%s)", function, name);
	} else {
		refuse(parser, "a name is missing");
	}
	expect(parser, ')');
	return add(parser, node);
}

static unsigned int parse_word(struct parser *parser, struct pmc_node node)
{
	size_t digits = number_length(parser->next), length = name_length(parser->next);
	g_autofree char *number = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
		node.op = functions[i].op;
		if (take_word(parser, functions[i].name))
			return parse_call(parser, functions[i].name, node);
	}
	if (*parser->next == '#' && name_length(parser->next + 1))
		length = 1 + name_length(parser->next + 1);
	if (!length || is_word(parser, "if") || is_word(parser, "else"))
		return refuse(parser, "a number, a name or '(' is missing");
	node.op = PMC_OP_NUMBER;
	if (take_word(parser, "NaN")) {
		node.number = NAN;
	} else if (digits >= length) {
		number = g_strndup(parser->next, digits);
		node.number = g_ascii_strtod(number, NULL);
		if (isinf(node.number))
			return refuse(parser, "the number is too large");
		parser->next += digits;
	} else {
		node.op = PMC_OP_NAME;
		node.name = take_name(parser, length);
		if (peek(parser) == '(') {
			parser->next = parser->text + node.place;
			refuse(parser, "there is no such function");
		}
	}
	return add(parser, node);
}

static bool descend(struct parser *parser)
{
	if (++parser->depth > PMC_MAX_NESTING)
		refuse(parser, "it is nested more than " G_STRINGIFY(PMC_MAX_NESTING) " deep");
	return !parser->failed;
}

static unsigned int parse_operand(struct parser *parser)
{
	char first = peek(parser);
	unsigned int inner;

	if (parser->failed)
		return 0;
	if (first != '-' && first != '(')
		return parse_word(parser, (struct pmc_node){ .place = parser->next - parser->text });
	parser->next++;
	if (first == '(') {
		inner = parse_choice(parser);
		expect(parser, ')');
		return inner;
	}
	inner = descend(parser) ? parse_operand(parser) : 0;
	parser->depth--;
	return add(parser, (struct pmc_node){ PMC_OP_NEGATE, 1, { inner } });
}

static unsigned int parse_level(struct parser *parser, size_t level)
{
	unsigned int left;

	if (level == G_N_ELEMENTS(levels))
		return parse_operand(parser);
	left = parse_level(parser, level + 1);
	while (peek(parser) && strchr(levels[level], *parser->next)) {
		struct pmc_node node = { (unsigned char)*parser->next++, 2, { left } };

		node.operands[1] = parse_level(parser, level + 1);
		left = add(parser, node);
	}
	return left;
}

static unsigned int parse_choice(struct parser *parser)
{
	struct pmc_node node = { PMC_OP_IF, 3 };
	unsigned int result = descend(parser) ? parse_level(parser, 0) : 0;

	if (take_word(parser, "if")) {
		node.operands[0] = parse_level(parser, 0);
		node.operands[1] = result;
		if (!take_word(parser, "else"))
			refuse(parser, "'else' is missing");
		node.operands[2] = parse_choice(parser);
		result = add(parser, node);
	}
	parser->depth--;
	return result;
}

static void clear_node(void *node)
{
	g_free(((struct pmc_node *)node)->name);
}

GArray *pmc_formula_parse(const char *text, struct pmc_error *error)
{
	g_autoptr(GArray) nodes = g_array_new(false, false, sizeof(struct pmc_node));
	struct parser parser = { text, text, nodes, .error = error };

	g_array_set_clear_func(nodes, clear_node);
	if (strlen(text) > PMC_MAX_FORMULA) {
		parser.next += PMC_MAX_FORMULA;
		refuse(&parser, "it is longer than " G_STRINGIFY(PMC_MAX_FORMULA) " characters");
	}
	parse_choice(&parser);
	if (peek(&parser))
		refuse(&parser, *parser.next == ')' ? "this closes nothing" :
						      "one of + - * / % < > & | ^ is missing");
	return parser.failed ? NULL : g_steal_pointer(&nodes);
}
