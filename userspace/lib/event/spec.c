// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Takes the text of one event apart. */
#include "lib/event/spec.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "lib/core/selector.h"
#include "lib/common/text.h"

static const struct {
	const char *pmu, *core_type;
} pmus[] = {
	{ "cpu" },
	{ "core" },
	{ "cpu_core", "core" },
	{ "cpu_atom", "atom" },
	{ "cpu_lowpower", "lowpower" },
};

/* Like strsep(), but text in quotes stays whole. */
static char *next_word(char **rest, const char *separators)
{
	char *word = *rest, *end, quote = 0;

	if (!word)
		return NULL;
	for (end = word; *end && (quote || !strchr(separators, *end)); end++) {
		if (*end == quote)
			quote = 0;
		else if (!quote && (*end == '\'' || *end == '"'))
			quote = *end;
	}
	*rest = *end ? end + 1 : NULL;
	*end = '\0';
	return word;
}

static bool only(const char *text, const char *letters)
{
	return *text && !text[strspn(text, letters)];
}

/* -ENOENT if @word is no modifier. */
static int try_modifier(struct pmc_spec *spec, const char *word, struct pmc_error *error)
{
	if (!only(word, "ukpUKP"))
		return pmc_spec_term(spec, word, error);
	spec->rings_on |= strpbrk(word, "uU") ? PMC_SEL_USER : 0;
	spec->rings_on |= strpbrk(word, "kK") ? PMC_SEL_KERNEL : 0;
	spec->sampling |= !!strpbrk(word, "pP");
	return 0;
}

static int refuse_modifier(const struct pmc_spec *spec, const char *word, struct pmc_error *error)
{
	pmc_spec_refuse(spec, error, "the modifier '%.40s' is not supported", word);
	return pmc_spec_advise(error, "use :u, :k, or a term like :cmask=1, :inv or :edge");
}

static int parse_modifiers(struct pmc_spec *spec, char *rest, const char *separators,
			   struct pmc_error *error)
{
	const char *word;

	while ((word = next_word(&rest, separators))) {
		int err = try_modifier(spec, word, error);

		if (err)
			return err == -ENOENT ? refuse_modifier(spec, word, error) : err;
	}
	return 0;
}

static int add_to_name(struct pmc_spec *spec, const char *word, struct pmc_error *error)
{
	if (!*word)
		return pmc_spec_refuse(spec, error, "a part of it is empty");
	for (const char *c = word; *c; c++)
		if (!isalnum((unsigned char)*c) && !strchr("_.-", *c))
			return pmc_spec_refuse(spec, error, "it is neither a name nor a code");
	if (strlen(spec->name) + strlen(word) + 2 > sizeof(spec->name))
		return pmc_spec_refuse(spec, error, "the name is too long");
	pmc_text_append(spec->name, sizeof(spec->name), "%s%s", spec->name[0] ? ":" : "", word);
	return 0;
}

static int parse_pair(struct pmc_spec *spec, const struct pmc_spec_number *event,
		      const struct pmc_spec_number *umask, struct pmc_error *error)
{
	/* Beside "0xd1", an unmarked "10" may be meant as decimal; beside "d1" it is not. */
	bool plain_hex = (event->letters && !event->marked) || (umask->letters && !umask->marked);
	uint64_t other_event = plain_hex || event->marked ? event->hex : event->decimal;
	uint64_t other_umask = plain_hex || umask->marked ? umask->hex : umask->decimal;

	if (other_event == event->hex && other_umask == umask->hex)
		return pmc_spec_code(spec, event->hex, umask->hex, error);
	pmc_spec_refuse(spec, error,
			"it is ambiguous: as hex it is 0x%02" PRIx64 ":0x%02" PRIx64
			", as decimal 0x%02" PRIx64 ":0x%02" PRIx64,
			event->hex, umask->hex, other_event, other_umask);
	return pmc_spec_advise(error, "write the one you mean, with 0x before both numbers");
}

static int refuse_number(const struct pmc_spec *spec, uint64_t value, struct pmc_error *error)
{
	unsigned int low = value & 0xff, high = (value >> 8) & 0xff;

	if (value <= 0xff) {
		pmc_spec_refuse(spec, error, "it has no umask");
		return pmc_spec_advise(error, "write EVENT:UMASK in hex, like 0x%02x:0x00", low);
	}
	if (value <= PMC_WIDEST_EVENT && spec->wide) {
		pmc_spec_refuse(spec, error,
				"it is ambiguous: it could be event %#" PRIx64
				" with no umask or, as perf writes it, 0x%02x:0x%02x",
				value, low, high);
		return pmc_spec_advise(error, "write the one you mean as EVENT:UMASK");
	}
	if (value > 0xffff) {
		pmc_spec_refuse(spec, error, "a number alone is ambiguous");
		return pmc_spec_advise(
			error, "write EVENT:UMASK, or r%" PRIx64 " for a whole selector", value);
	}
	pmc_spec_refuse(
		spec, error,
		"it is ambiguous: the event could be 0x%02x (0x%02x:0x%02x) or, as perf writes it, 0x%02x (0x%02x:0x%02x)",
		high, high, low, low, low, high);
	return pmc_spec_advise(error, "write the one you mean as EVENT:UMASK");
}

/* "D1H_01H" of Intel's manual, and nanoBench's "D1.01.CMSK=1". -ENOENT for other text. */
static int try_joined_pair(struct pmc_spec *spec, const char *word, struct pmc_error *error)
{
	char copy[PMC_SPEC_MAX], *rest = copy;
	char separator = word[strcspn(word, "._")];
	struct pmc_spec_number event, umask;
	const char *first, *second;

	snprintf(copy, sizeof(copy), "%s", word);
	first = strsep(&rest, "._");
	second = strsep(&rest, ".");
	if (!second || !pmc_spec_number_parse(&event, first) ||
	    !pmc_spec_number_parse(&umask, second))
		return -ENOENT;
	if (separator == '.' && strlen(first) >= 2 && strlen(first) <= 2U + spec->wide &&
	    strlen(second) == 2) {
		event.marked = true;
		umask.marked = true;
	}
	return parse_pair(spec, &event, &umask, error) ?: parse_modifiers(spec, rest, ".", error);
}

/* A code within one word, or -ENOENT. */
static int try_code(struct pmc_spec *spec, const char *word, struct pmc_error *error)
{
	struct pmc_spec_number number;

	if (tolower((unsigned char)word[0]) == 'r' && pmc_spec_number_parse(&number, word + 1)) {
		if (number.hex == UINT64_MAX)
			return pmc_spec_refuse(spec, error, "it is too wide for a selector");
		return pmc_spec_selector(spec, number.hex, error);
	}
	return try_joined_pair(spec, word, error);
}

/* Whatever is no modifier is a part of the name, as libpfm4 has them in any order. */
static int parse_name(struct pmc_spec *spec, const char *word, char *rest, struct pmc_error *error)
{
	int err = add_to_name(spec, word, error);

	while (!err && (word = next_word(&rest, ":"))) {
		err = try_modifier(spec, word, error);
		if (err != -ENOENT)
			continue;
		if (only(word, "ukhpPGHISDWeb") && (!word[1] || strpbrk(word, "ukp")))
			err = refuse_modifier(spec, word, error);
		else
			err = add_to_name(spec, word, error);
	}
	return err;
}

/* "PMCx1A0" of AMD's manuals, and then perhaps a umask. -ENOENT for other text. */
static int try_amd_code(struct pmc_spec *spec, const char *word, char **rest,
			struct pmc_error *error)
{
	struct pmc_spec_number event, umask = { .marked = true };
	char next[PMC_SPEC_MAX];

	if (!spec->wide || strncasecmp(word, "PMCx", 4) || !pmc_spec_number_parse(&event, word + 4))
		return -ENOENT;
	event.marked = true;
	snprintf(next, sizeof(next), "%.*s", (int)strcspn(*rest ?: "", ":"), *rest ?: "");
	if (pmc_spec_number_parse(&umask, next))
		next_word(rest, ":");
	return parse_pair(spec, &event, &umask, error);
}

/* A code or a name, then modifiers after colons. */
static int parse_plain(struct pmc_spec *spec, char *rest, struct pmc_error *error)
{
	const char *word = next_word(&rest, ":");
	struct pmc_spec_number event, umask;
	int err;

	if (rest && *rest == ':') {
		if (!*word || strlen(word) >= sizeof(spec->pfm))
			return pmc_spec_refuse(spec, error, "unknown PMU '%.40s'", word);
		snprintf(spec->pfm, sizeof(spec->pfm), "%s", word);
		rest++;
		word = next_word(&rest, ":");
		return parse_name(spec, word, rest, error);
	}
	if (pmc_spec_number_parse(&event, word)) {
		word = next_word(&rest, ":");
		if (!word || !pmc_spec_number_parse(&umask, word))
			return refuse_number(spec, event.hex, error);
		err = parse_pair(spec, &event, &umask, error);
	} else {
		err = try_code(spec, word, error);
	}
	if (err == -ENOENT)
		err = try_amd_code(spec, word, &rest, error);
	if (err == -ENOENT)
		return parse_name(spec, word, rest, error);
	return err ?: parse_modifiers(spec, rest, ":", error);
}

/* Terms, of which one may be a code or a name. */
static int parse_terms(struct pmc_spec *spec, char *rest, struct pmc_error *error)
{
	char *term;

	while ((term = next_word(&rest, ","))) {
		int err;

		term += strspn(term, " ");
		if (pmc_spec_key(term) || strcspn(term, "=") < strcspn(term, ":."))
			err = parse_modifiers(spec, term, ":", error);
		else if (spec->name[0])
			err = refuse_modifier(spec, term, error);
		else
			err = parse_plain(spec, term, error);
		if (err)
			return err;
	}
	return 0;
}

/* perf's "PMU/TERMS/MODIFIERS" and "NAME/TERMS/MODIFIERS". */
static int parse_slashes(struct pmc_spec *spec, char *head, char *rest, struct pmc_error *error)
{
	char *terms = next_word(&rest, "/");
	size_t i = 0;
	int err = 0;

	if (!rest)
		return pmc_spec_refuse(spec, error, "the closing '/' is missing");
	if (pmc_name_skip(head, "uncore") || pmc_name_skip(head, "amd_") ||
	    pmc_name_skip(head, "ibs_") || !strcmp(head, "power") || !strcmp(head, "msr"))
		return pmc_spec_refuse(spec, error, "pmcctl programs only the cores' own counters");
	while (i < PMC_COUNT_OF(pmus) && strcasecmp(head, pmus[i].pmu))
		i++;
	if (i < PMC_COUNT_OF(pmus))
		spec->core_type = pmus[i].core_type;
	else
		err = parse_plain(spec, head, error);
	if (!err && *terms)
		err = parse_terms(spec, terms, error);
	if (!err && *rest)
		err = parse_modifiers(spec, rest + (*rest == ':'), ":", error);
	return err;
}

static int check(struct pmc_spec *spec, struct pmc_error *error)
{
	if (spec->name[0] && spec->given & PMC_SEL_CODE)
		return pmc_spec_refuse(spec, error, "it has both a name and a code");
	if (!spec->name[0] && !(spec->given & PMC_SEL_EVENT) &&
	    (!spec->has_offcore || spec->given & PMC_SEL_CODE)) {
		pmc_spec_refuse(spec, error, "it has no event code");
		return pmc_spec_advise(
			error,
			"keep an event's terms together, as in cpu/event=0x48,umask=0x01,cmask=1/");
	}
	if (spec->rings_on & spec->rings_off)
		return pmc_spec_refuse(spec, error, "it turns a ring both on and off");
	if (spec->rings_off == (PMC_SEL_USER | PMC_SEL_KERNEL))
		return pmc_spec_refuse(spec, error, "it counts neither user nor kernel mode");
	return 0;
}

int pmc_spec_parse(struct pmc_spec *spec, const char *text, bool wide, struct pmc_error *error)
{
	char copy[PMC_SPEC_MAX], *rest = copy, *head;
	int err;

	*spec = (struct pmc_spec){ .text = text, .wide = wide };
	for (const char *c = text; *c; c++)
		if ((unsigned char)*c < ' ' || *c == 0x7f)
			return pmc_fail(error, -EINVAL, "an event contains a control character");
	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return pmc_spec_refuse(spec, error, "it is too long");

	head = next_word(&rest, "/");
	err = rest ? parse_slashes(spec, head, rest, error) : parse_terms(spec, head, error);
	return err ?: check(spec, error);
}
