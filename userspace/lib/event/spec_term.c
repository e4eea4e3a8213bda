// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The numbers, terms and flags from which the text of an event is made. */
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lib/core/selector.h"
#include "lib/event/spec.h"
#include "lib/common/text.h"

enum term_kind {
	EVENT,
	FIELD,
	UMASK,
	RING,
	SELECTOR,
	FILTER,
	FRONTEND,
	LABEL,
	SAMPLING,
	EXTRA_MSR
};

static const struct key {
	const char *names[4];
	enum term_kind kind;
	uint64_t field;
} keys[] = {
	{ { "event" }, EVENT, PMC_SEL_EVENT },
	{ { "umask" }, UMASK, PMC_SEL_UMASK },
	{ { "umask2" }, FIELD, PMC_SEL_UMASK2 },
	{ { "cmask", "c", "cmsk" }, FIELD, PMC_SEL_CMASK },
	{ { "edge", "e", "edg" }, FIELD, PMC_SEL_EDGE },
	{ { "inv", "i", "invert" }, FIELD, PMC_SEL_INVERT },
	{ { "eq" }, FIELD, PMC_SEL_EQUAL },
	{ { "in_tx", "intx" }, FIELD, PMC_SEL_IN_TX },
	{ { "in_tx_cp", "intxcp" }, FIELD, PMC_SEL_IN_TX_CP },
	{ { "any", "t", "anyt" }, FIELD, PMC_SEL_ANY_THREAD },
	{ { "pc" }, FIELD, PMC_SEL_PIN },
	{ { "u", "usr" }, RING, PMC_SEL_USER },
	{ { "k", "os" }, RING, PMC_SEL_KERNEL },
	{ { "config" }, SELECTOR },
	{ { "offcore_rsp", "config1", "msr_rsp0", "msr_rsp1" }, FILTER },
	{ { "name" }, LABEL },
	{ { "period", "freq", "precise" }, SAMPLING },
	{ { "frontend", "msr_pf" }, FRONTEND },
	{ { "ldlat", "fe_thres" }, EXTRA_MSR },
};

int pmc_spec_refuse(const struct pmc_spec *spec, struct pmc_error *error, const char *format, ...)
{
	char cause[sizeof(error->cause)];
	va_list args;

	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	return pmc_fail(error, -EINVAL, "event '%.160s': %s", spec->text, cause);
}

bool pmc_spec_number_parse(struct pmc_spec_number *number, const char *text)
{
	bool prefix = !strncasecmp(text, "0x", 2);
	const char *digits = text + (prefix ? 2 : 0);
	size_t length = strspn(digits, "0123456789abcdefABCDEF");
	bool suffix = !prefix && !strcasecmp(digits + length, "h");

	if (!length || digits[length + suffix])
		return false;
	number->marked = prefix || suffix;
	number->letters = strspn(digits, "0123456789") < length;
	number->hex = strtoull(digits, NULL, 16);
	number->decimal = strtoull(digits, NULL, 10);
	return true;
}

static const struct key *find_key(const char *name, size_t length)
{
	for (size_t i = 0; i < PMC_COUNT_OF(keys); i++) {
		for (size_t j = 0; j < PMC_COUNT_OF(keys[i].names) && keys[i].names[j]; j++) {
			const char *known = keys[i].names[j];

			if (!strncasecmp(known, name, length) && !known[length])
				return &keys[i];
		}
	}
	return NULL;
}

/* Alone, perf's one-letter modifiers mean other things than libpfm4's keys, and ANY is a umask. */
static bool is_flag(const struct key *key, const char *name, size_t length)
{
	if (key->kind != FIELD || key->field & (key->field - 1))
		return false;
	return length > 1 ? !!strncmp(name, "ANY", length) : *name == 'i';
}

uint32_t pmc_spec_key(const char *text)
{
	size_t length = strcspn(text, "=,:{}/ \t");
	const struct key *key = find_key(text, length);

	if (!key || (text[length] != '=' && !is_flag(key, text, length)))
		return 0;
	return 1U << (key - keys);
}

static int set_field(struct pmc_spec *spec, const char *name, uint64_t field, uint64_t value,
		     struct pmc_error *error)
{
	int shift = __builtin_ctzll(field);

	if (value > field >> shift)
		return pmc_spec_refuse(spec, error, "%s is too wide: the most is %#" PRIx64, name,
				       field >> shift);
	if (spec->given & field && (spec->config & field) != value << shift)
		return pmc_spec_refuse(spec, error, "%s has two different values", name);
	spec->config |= value << shift;
	spec->given |= field;
	return 0;
}

/* Like perf, takes the high byte of a umask for the second umask. */
static int set_umask(struct pmc_spec *spec, uint64_t umask, struct pmc_error *error)
{
	if (umask > 0xff && umask <= 0xffff && !spec->wide) {
		if (set_field(spec, "umask2", PMC_SEL_UMASK2, umask >> 8, error))
			return -EINVAL;
		umask &= 0xff;
	}
	return set_field(spec, "the umask", PMC_SEL_UMASK, umask, error);
}

static int set_event(struct pmc_spec *spec, const char *name, uint64_t event,
		     struct pmc_error *error)
{
	if (!spec->wide)
		return set_field(spec, name, PMC_SEL_EVENT, event, error);
	if (event > PMC_WIDEST_EVENT)
		return pmc_spec_refuse(spec, error, "%s is too wide: the most is %#x", name,
				       PMC_WIDEST_EVENT);
	return set_field(spec, name, PMC_SEL_EVENT, event & 0xff, error) ?:
		       set_field(spec, name, PMC_SEL_EVENT_HIGH, event >> 8, error);
}

/* Whether the selector has this field, unless the core itself lacks it. */
static bool has_field(const struct pmc_spec *spec, uint64_t field)
{
	return !spec->wide || field <= UINT32_MAX;
}

int pmc_spec_code(struct pmc_spec *spec, uint64_t event, uint64_t umask, struct pmc_error *error)
{
	return set_event(spec, "the event code", event, error) ?: set_umask(spec, umask, error);
}

int pmc_spec_selector(struct pmc_spec *spec, uint64_t selector, struct pmc_error *error)
{
	uint64_t rings = selector & (PMC_SEL_USER | PMC_SEL_KERNEL);
	uint64_t left = selector & ~PMC_SEL_CONTROL;

	if (rings == PMC_SEL_USER || rings == PMC_SEL_KERNEL) {
		spec->rings_off |= rings ^ (PMC_SEL_USER | PMC_SEL_KERNEL);
		spec->rings_in_selector = true;
	}
	if (set_event(spec, "event", spec->wide ? PMC_WIDE_EVENT(left) : left & PMC_SEL_EVENT,
		      error))
		return -EINVAL;
	left &= ~(spec->wide ? PMC_SEL_WIDE_EVENT : PMC_SEL_EVENT);
	for (const struct key *key = keys + 1; key->kind == FIELD || key->kind == UMASK; key++) {
		uint64_t value = (left & key->field) >> __builtin_ctzll(key->field);

		if (!has_field(spec, key->field))
			continue;
		if ((value || key->field & 0xffff) &&
		    set_field(spec, key->names[0], key->field, value, error))
			return -EINVAL;
		left &= ~key->field;
	}
	if (left)
		return pmc_spec_refuse(spec, error, "selector bits %#" PRIx64 " are not supported",
				       left);
	return 0;
}

/* Decimal unless it shows otherwise, as in perf. */
static int read_value(const struct pmc_spec *spec, const char *text, uint64_t *value,
		      struct pmc_error *error)
{
	struct pmc_spec_number number;

	if (!pmc_spec_number_parse(&number, text))
		return pmc_spec_refuse(spec, error, "'%.40s' is not a number", text);
	*value = number.marked || number.letters ? number.hex : number.decimal;
	if (*value == UINT64_MAX)
		return pmc_spec_refuse(spec, error, "%.40s is too wide", text);
	if (*value == number.hex || text[0] != '0')
		return 0;
	pmc_spec_refuse(spec, error, "%.40s could be hex %#" PRIx64 " or decimal %" PRIu64, text,
			number.hex, number.decimal);
	return pmc_spec_advise(error, "write %#" PRIx64 " or %#" PRIx64, number.hex,
			       number.decimal);
}

static int set_label(struct pmc_spec *spec, const char *text, struct pmc_error *error)
{
	size_t length = strlen(text);

	if (length >= 2 && strchr("'\"", text[0]) && text[length - 1] == text[0]) {
		text++;
		length -= 2;
	}
	if (!length || length >= sizeof(spec->label) || spec->label[0])
		return pmc_spec_refuse(spec, error, "give name= once, with 1 to %zu characters",
				       sizeof(spec->label) - 1);
	memcpy(spec->label, text, length);
	return 0;
}

static int apply(struct pmc_spec *spec, const struct key *key, uint64_t value,
		 struct pmc_error *error)
{
	switch (key->kind) {
	case EVENT:
		return set_event(spec, key->names[0], value, error);
	case UMASK:
		return set_umask(spec, value, error);
	case RING:
		if (value > 1)
			return pmc_spec_refuse(spec, error, "%s= takes 0 or 1", key->names[0]);
		*(value ? &spec->rings_on : &spec->rings_off) |= key->field;
		return 0;
	case SELECTOR:
		return pmc_spec_selector(spec, value, error);
	case FILTER:
		if (spec->has_offcore && spec->offcore != value)
			return pmc_spec_refuse(spec, error, "offcore_rsp has two different values");
		spec->has_offcore = true;
		spec->offcore = value;
		return 0;
	case FRONTEND:
		if (spec->frontend && spec->frontend != value)
			return pmc_spec_refuse(spec, error, "frontend has two different values");
		spec->frontend = value;
		return 0;
	case SAMPLING:
		spec->sampling |= !!value;
		return 0;
	case EXTRA_MSR:
		if (!value)
			return 0;
		return pmc_spec_refuse(
			spec, error,
			"it needs an extra MSR for load latency, or a threshold that only frontend= can give");
	default:
		if (!has_field(spec, key->field))
			return value ? pmc_spec_refuse(spec, error,
						       "%s is Intel's, and AMD's counters lack it",
						       key->names[0]) :
				       0;
		return set_field(spec, key->names[0], key->field, value, error);
	}
}

int pmc_spec_term(struct pmc_spec *spec, const char *term, struct pmc_error *error)
{
	size_t length = strcspn(term, "=");
	const struct key *key = find_key(term, length);
	uint64_t value = 1;

	if (!term[length] && (!key || !is_flag(key, term, length)))
		return -ENOENT;
	if (!key) {
		pmc_spec_refuse(spec, error, "unknown term '%.60s'", term);
		return pmc_spec_advise(
			error,
			"the terms are event, umask, umask2, cmask, edge, inv, eq, in_tx, in_tx_cp, config, offcore_rsp, frontend and name");
	}
	if (key->kind == LABEL)
		return set_label(spec, term + length + 1, error);
	if (term[length] && read_value(spec, term + length + 1, &value, error))
		return -EINVAL;
	return apply(spec, key, value, error);
}
