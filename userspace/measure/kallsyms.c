// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Looking up functions in /proc/kallsyms, and explaining why a name cannot be probed. */
#include <errno.h>
#include <fnmatch.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "lib/common/text.h"
#include "measure/kallsyms.h"
#include "output/words.h"

#define NEAR_NAMES 4
#define MOST_EDITS 2
#define LEAST_PART 4 /* a shorter name is a part of too many others */

struct symbol {
	const char *address; /* in hexadecimal */
	const char *name;
	const char *module; /* NULL in the kernel itself */
	bool code;
};

struct pmc_symbols {
	char *text;
	GArray *list; /* of struct symbol, which point into that */
};

struct matches {
	const struct symbol *function; /* the kernel's own, or else the first */
	size_t in_kernel, in_modules;
	bool data, own;
	char modules[200]; /* the spellings that name a module */
	char copies[200]; /* what the compiler made of it, such as "name.isra.0" */
};

/* A line is "ADDRESS TYPE NAME", and "\t[MODULE]" if it is a module's. */
static bool parse_symbol(struct symbol *symbol, char *line)
{
	char *type = strchr(line, ' '), *tab;

	if (!type || !type[1] || type[2] != ' ')
		return false;
	*symbol = (struct symbol){ .address = line,
				   .name = type + 3,
				   .code = strchr("tTwW", type[1]) };
	tab = strchr(type, '\t');
	if (tab && tab[1] == '[') {
		*tab = '\0';
		*strchrnul(tab + 1, ']') = '\0';
		symbol->module = tab + 2;
	}
	return true;
}

struct pmc_symbols *pmc_symbols_read(void)
{
	struct pmc_symbols *symbols = g_new0(struct pmc_symbols, 1);
	struct symbol symbol;

	symbols->list = g_array_new(false, false, sizeof(struct symbol));
	g_file_get_contents("/proc/kallsyms", &symbols->text, NULL, NULL);
	for (char *rest = symbols->text; rest;)
		if (parse_symbol(&symbol, strsep(&rest, "\n")))
			g_array_append_val(symbols->list, symbol);
	return symbols;
}

void pmc_symbols_free(struct pmc_symbols *symbols)
{
	if (!symbols)
		return;
	g_array_unref(symbols->list);
	g_free(symbols->text);
	g_free(symbols);
}

static uint64_t address_of(const struct symbol *symbol)
{
	return strtoull(symbol->address, NULL, 16);
}

bool pmc_symbols_have_addresses(const struct pmc_symbols *symbols)
{
	const GArray *list = symbols->list;

	/* The first ones may be offsets. */
	return list->len && address_of(&g_array_index(list, struct symbol, list->len - 1));
}

static const char *function_of(const char *name)
{
	const char *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

static bool in_scope(const struct symbol *symbol, const char *name)
{
	size_t length = function_of(name) - name;

	return !length || (symbol->module && strlen(symbol->module) == length - 1 &&
			   !strncmp(symbol->module, name, length - 1));
}

static void find_matches(const GArray *symbols, const char *name, struct matches *found)
{
	const char *function = function_of(name);
	size_t length = strlen(function);

	for (size_t i = 0; i < symbols->len; i++) {
		const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
		const char *rest;

		if (*symbol->name != *function || strncmp(symbol->name, function, length) ||
		    !in_scope(symbol, name))
			continue;
		rest = symbol->name + length;
		/* A cold part is jumped to, never called. */
		if (*rest == '.' && symbol->code && !strstr(rest, ".cold"))
			pmc_text_append(found->copies, sizeof(found->copies), "%s%s",
					*found->copies ? ", " : "", symbol->name);
		if (*rest)
			continue;
		/* The kernel's own come first. */
		if (symbol->code && !found->function)
			found->function = symbol;
		if (!symbol->code) {
			found->data = true;
		} else if (!symbol->module) {
			found->in_kernel++;
		} else {
			found->own |= !strcmp(symbol->module, "pmcctl");
			pmc_text_append(found->modules, sizeof(found->modules), "%s%s:%s",
					found->in_modules++ ? ", " : "", symbol->module, function);
		}
	}
}

/* Lower is nearer, and 0 is not near at all. Slips of the finger come before longer names. */
static size_t remoteness(const char *candidate, const char *function, size_t length)
{
	size_t other = strlen(candidate);

	if (!strncmp(candidate, "__pfx_", 6) || strstr(candidate, ".cold"))
		return 0;
	if (other <= length + MOST_EDITS && length <= other + MOST_EDITS) {
		unsigned int edits = pmc_typing_distance(function, candidate);

		if (edits <= MOST_EDITS)
			return edits + 1;
	}
	return length >= LEAST_PART && strstr(candidate, function) ? other - length + 1 : 0;
}

static void find_near_names(const GArray *symbols, const char *function, char *text, size_t size)
{
	struct {
		const char *name;
		size_t remoteness;
	} best[NEAR_NAMES + 1];
	size_t length = strlen(function), kept = 0;

	for (size_t i = 0; i < symbols->len; i++) {
		const struct symbol *symbol = &g_array_index(symbols, struct symbol, i);
		size_t value = symbol->code ? remoteness(symbol->name, function, length) : 0;
		size_t place = kept;

		if (!value)
			continue;
		for (; place && best[place - 1].remoteness > value; place--)
			best[place] = best[place - 1];
		best[place].name = symbol->name;
		best[place].remoteness = value;
		kept += kept < NEAR_NAMES;
	}
	for (size_t i = 0; i < kept; i++)
		pmc_text_append(text, size, "%s%s", i ? ", " : "", best[i].name);
}

static int refuse_missing(const GArray *symbols, const char *name, const struct matches *found,
			  struct pmc_error *error)
{
	char near[300] = "";

	if (*found->copies) {
		pmc_error_set(error, "cannot probe '%s': the compiler renamed it", name);
		pmc_error_fix(error, "probe %s", found->copies);
		return -ENOENT;
	}
	if (found->data)
		return pmc_fail(error, -EINVAL, "cannot probe '%s': it is data, not a function",
				name);
	find_near_names(symbols, function_of(name), near, sizeof(near));
	pmc_error_set(
		error,
		"the kernel has no function '%s': it may be inlined, a macro, or in a module that is not loaded",
		name);
	if (*near)
		pmc_error_fix(error, "probe its caller, or one of these near names: %s", near);
	else
		pmc_error_fix(error, "probe its caller, or wrap it in a noinline function");
	return -ENOENT;
}

int pmc_symbols_find(const struct pmc_symbols *symbols, const char *name, uint64_t *address,
		     struct pmc_sentences *warnings, struct pmc_error *error)
{
	struct matches found = { 0 };

	*address = 0;
	if (!symbols->list->len)
		return 0;
	find_matches(symbols->list, name, &found);
	if (!found.function)
		return refuse_missing(symbols->list, name, &found, error);
	/* The kernel looks among its own symbols first, and takes the first that it finds. */
	if ((found.in_kernel ?: found.in_modules) > 1) {
		pmc_error_set(error,
			      "cannot probe '%s': it is ambiguous, as %zu functions have that name",
			      name, found.in_kernel + found.in_modules);
		if (found.in_modules && !strchr(name, ':'))
			pmc_error_fix(error, "name the module: %s", found.modules);
		else
			pmc_error_fix(error, "probe a caller whose name is unique");
		return -EINVAL;
	}
	if (found.own && !found.in_kernel) {
		pmc_error_set(error, "cannot probe '%s': it is one of pmcctl's own functions",
			      name);
		pmc_error_fix(error, "probe its caller");
		return -EINVAL;
	}
	if (found.in_kernel && found.in_modules)
		pmc_say(warnings, "the kernel's own %s is probed, not %s", name, found.modules);
	if (*found.copies)
		pmc_say(warnings, "the probe of %s does not see direct calls of its copies: %s",
			name, found.copies);
	*address = address_of(found.function);
	return 0;
}

/* The last of these is half inside the switch of tasks that it traces. */
static bool is_function(const struct symbol *symbol)
{
	return symbol->code && !strstr(symbol->name, ".cold") &&
	       !g_str_has_prefix(symbol->name, "__pfx_") &&
	       !g_str_has_prefix(symbol->name, "__cfi_") &&
	       strcmp(symbol->name, "__traceiter_sched_switch") != 0;
}

void pmc_symbols_match(const struct pmc_symbols *symbols, const char *pattern,
		       void (*take)(void *data, const char *name, uint64_t address), void *data)
{
	const char *function = function_of(pattern);
	g_autofree char *module =
		g_strndup(pattern, function > pattern ? function - pattern - 1 : 0);
	size_t literal = strcspn(function, "*?[\\");

	for (size_t i = 0; i < symbols->list->len; i++) {
		const struct symbol *symbol = &g_array_index(symbols->list, struct symbol, i);

		if (strncmp(symbol->name, function, literal) != 0 ||
		    (*module && (!symbol->module || fnmatch(module, symbol->module, 0))))
			continue;
		if (!fnmatch(function, symbol->name, 0) && is_function(symbol))
			take(data, symbol->name, address_of(symbol));
	}
}
