// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What the user asks of a figure, of whatever kind. */
#include <errno.h>
#include <string.h>

#include "report/plot/options.h"

/* In inches. */
#define LEAST_WIDTH 2.75
#define LEAST_HEIGHT 1
#define MOST_LENGTH 40

struct pattern {
	bool matched;
	char text[];
};

struct length {
	const char *name;
	double inches;
};

/* One column of a two-column paper, and both. */
static const struct length named_widths[] = { { "column", 10 / 3.0 }, { "page", 7 }, {} };
static const struct length units[] = {
	{ "in", 1 }, { "cm", 1 / 2.54 }, { "mm", 1 / 25.4 }, { "pt", 1 / 72.0 }, {},
};

static double inches_in(const struct length *list, const char *name)
{
	while (list->name && strcmp(list->name, name) != 0)
		list++;
	return list->inches;
}

static double take_number(const char **text)
{
	g_autofree char *digits = g_strndup(*text, strspn(*text, "0123456789."));
	char *end;
	double number = g_ascii_strtod(digits, &end);

	*text += end - digits;
	return number;
}

int pmc_figure_parse_size(struct pmc_figure_options *options, const char *text,
			  struct pmc_error *error)
{
	double width = inches_in(named_widths, text), height = 0;
	const char *rest = text;
	bool has_height = false;

	if (!width) {
		width = take_number(&rest);
		has_height = *rest == 'x';
		rest += has_height;
		height = take_number(&rest);
		if (!inches_in(units, rest) || (height && !has_height))
			return pmc_fail(
				error, -EINVAL,
				"--size takes column, page, or WIDTH[xHEIGHT] and in, cm, mm or pt; not '%s'",
				text);
		width *= inches_in(units, rest);
		height *= inches_in(units, rest);
	}
	if (width < LEAST_WIDTH || (has_height && height < LEAST_HEIGHT) ||
	    MAX(width, height) > MOST_LENGTH)
		return pmc_fail(error, -EINVAL, "--size goes from %gx%din to %dx%din; not '%s'",
				LEAST_WIDTH, LEAST_HEIGHT, MOST_LENGTH, MOST_LENGTH, text);
	options->width = width * PMC_PIXELS_PER_INCH;
	options->height = height * PMC_PIXELS_PER_INCH;
	return 0;
}

int pmc_choice_add(GPtrArray *choice, const char *list, struct pmc_error *error)
{
	for (const char *at = list;; at++) {
		struct pattern *pattern = g_malloc0(sizeof(*pattern) + strlen(at) + 1);

		g_ptr_array_add(choice, pattern);
		for (char *to = pattern->text; *at && *at != ','; at++) {
			at += g_str_has_prefix(at, "\\,");
			*to++ = *at;
		}
		if (!*pattern->text)
			return pmc_fail(error, -EINVAL, "'%s' has an empty name", list);
		if (!*at)
			return 0;
	}
}

static bool match(const GPtrArray *choice, const char *name, bool remember)
{
	bool any = false;

	pmc_for_each(struct pattern, pattern, choice) {
		if (!g_pattern_match_simple(pattern->text, name))
			continue;
		pattern->matched |= remember;
		any = true;
	}
	return any;
}

bool pmc_chosen(const GPtrArray *choice, const char *name)
{
	return !choice || match(choice, name, true);
}

bool pmc_choice_has(const GPtrArray *choice, const char *name)
{
	return choice && match(choice, name, false);
}

static int check_choice(const GPtrArray *choice, const char *what, const char *fix,
			struct pmc_error *error)
{
	for (guint i = 0; choice && i < choice->len; i++) {
		const struct pattern *pattern = choice->pdata[i];

		if (pattern->matched)
			continue;
		pmc_error_set(error, "there is no %s '%s' to plot", what, pattern->text);
		pmc_error_fix(error, "%s; write a comma in a name as \\,", fix);
		return -ENODATA;
	}
	return 0;
}

int pmc_check_choices(const struct pmc_figure_options *options, struct pmc_error *error)
{
	return check_choice(options->regions, "region", "name one that the report shows", error) ?:
		       check_choice(options->metrics, "measured metric or event",
				    "use its name in --json, or rates, served or counts", error);
}

static const char *last_part(const char *label)
{
	const char *slash = label ? strrchr(label, '/') : NULL;

	return slash ? slash + 1 : label;
}

const char *pmc_figure_label(const struct pmc_figure_options *options,
			     const struct pmc_record *const *records, size_t n, size_t i)
{
	const char *label = records[i]->label;
	bool whole = options->labelled;

	for (size_t other = 0; other < n && !whole; other++)
		whole = g_strcmp0(records[other]->label, label) &&
			!g_strcmp0(last_part(records[other]->label), last_part(label));
	return whole ? label : last_part(label);
}
