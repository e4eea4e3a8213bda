// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The vendor's events and metrics as rows. The README of github.com/intel/perfmon has the keys. */
#include <err.h>
#include <inttypes.h>

#include "converter/converter.h"
#include "lib/amd/model.h"
#include "lib/core/selector.h"
#include "lib/tables/format.h"

#define FIXED "Fixed counter "
#define MOST_COUNTERS 32

struct source {
	const struct pmc_source_core *core;
	const json_t *event;
	bool wide_umasks; /* some UMask has the second in its high byte, as Linux writes it */
};

static const struct {
	const char *key;
	uint64_t bits;
} fields[] = {
	{ "EventCode", PMC_SEL_EVENT },	  { "UMaskExt", PMC_SEL_UMASK2 },
	{ "CounterMask", PMC_SEL_CMASK }, { "Invert", PMC_SEL_INVERT },
	{ "EdgeDetect", PMC_SEL_EDGE },	  { "AnyThread", PMC_SEL_ANY_THREAD },
	{ "Equal", PMC_SEL_EQUAL },
};

/* Linux's files have no key for this, so the end of the name must tell. */
static const char *const sampled[] = { ".STORE_SAMPLE", ".STORE_LATENCY", ".PRECISE_STORE" };

/*
 * Where the first umask is 0, Linux's files drop the second too, which leaves the code of another
 * event. These values are from github.com/intel/perfmon; Zen 2's, the last, from libpfm4.
 */
static const struct {
	const char *name;
	uint64_t umask;
} lost_umasks[] = {
	{ "BR_INST_RETIRED.COND_TAKEN_FWD", 0x100 },
	{ "BR_INST_RETIRED.FAR_BRANCH", 0x100 },
	{ "BR_MISP_RETIRED.ALL_BRANCHES_COST", 0x8000 },
	{ "BR_MISP_RETIRED.ALL_BRANCHES_TPEBS", 0x8000 },
	{ "BR_MISP_RETIRED.COND_TAKEN_FWD", 0x100 },
	{ "MEM_LOAD_L3_MISS_RETIRED.MEMSIDE_CACHE", 0x100 },
	{ "MEM_LOAD_RETIRED.L1_HIT_L1", 0x100 },
	{ "MEM_LOAD_RETIRED.L2_MISS", 0x8000 },
	{ "MEM_STORE_RETIRED.MEMSIDE_CACHE", 0x400 },
	{ "UOPS_RETIRED.X87", 0x100 },
	{ "ls_st_commit_cancel2.st_commit_cancel_wcb_full", 0x01 },
};

/* The ends of the names that really have no umask. Any other may have lost it, and is left out. */
#define WITHOUT_UMASK "(\\.(ALL|ALL_BRANCHES|ANY|WRMSR)|_P)$"

static G_GNUC_NORETURN void refuse(const struct source *source, const char *key)
{
	errx(1, "%s: the event '%s' has a missing or wrong %s", source->core->name,
	     pmc_source_text(source->event, "EventName"), key);
}

/* Reads one number of a list, and moves @text to the next. */
static uint64_t next_number(const struct source *source, const char *key, const char **text,
			    uint64_t most)
{
	const char *start = *text + strspn(*text, " ");
	char *end;
	uint64_t number =
		g_ascii_strtoull(start, &end, g_ascii_strncasecmp(start, "0x", 2) ? 10 : 16);

	end += strspn(end, " ");
	if (!g_ascii_isdigit(*start) || (*end && *end != ',') || number > most)
		refuse(source, key);
	*text = end + (*end == ',');
	return number;
}

/* Of a list, which has a number for each filter register, the first. 0 without the key. */
static uint64_t number(const struct source *source, const char *key, uint64_t most)
{
	const char *text = pmc_source_text(source->event, key);

	return json_object_get(source->event, key) ? next_number(source, key, &text, most) : 0;
}

static bool is_fixed(const struct source *source)
{
	return !source->core->amd &&
	       g_str_has_prefix(pmc_source_text(source->event, "Counter"), FIXED);
}

/* With SMT on, the core itself says that it has fewer. */
static uint32_t counters_of(const struct source *source)
{
	const char *key =
		json_object_get(source->event, "CounterHTOff") ? "CounterHTOff" : "Counter";
	const char *text = pmc_source_text(source->event, key);
	uint32_t counters = 0;

	if (source->core->amd)
		return PMC_ZEN_COUNTERS;
	if (is_fixed(source))
		return 0;
	do
		counters |= 1U << next_number(source, key, &text, MOST_COUNTERS - 1);
	while (*text);
	return counters;
}

static bool may_have_lost_umask(const struct source *source)
{
	return source->wide_umasks && !json_object_get(source->event, "UMask") &&
	       !g_regex_match_simple(WITHOUT_UMASK, pmc_source_text(source->event, "EventName"), 0,
				     0);
}

static uint64_t umask_of(const struct source *source)
{
	bool lost = may_have_lost_umask(source) ||
		    (source->core->amd && !json_object_get(source->event, "UMask"));

	for (size_t i = 0; lost && i < G_N_ELEMENTS(lost_umasks); i++)
		if (!strcmp(lost_umasks[i].name, pmc_source_text(source->event, "EventName")))
			return lost_umasks[i].umask;
	return number(source, "UMask", source->core->amd ? 0xff : 0xffff);
}

static uint64_t config_of(const struct source *source)
{
	uint64_t umask = umask_of(source);
	uint64_t config = (umask & 0xff) << 8 | umask >> 8 << 40;

	if (source->core->amd) {
		uint64_t event = number(source, "EventCode", PMC_WIDEST_EVENT);

		if (!json_object_get(source->event, "EventCode"))
			refuse(source, "EventCode");
		return PMC_WIDE_CODE(event, umask) | number(source, "CounterMask", 0xff) << 24;
	}
	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
		int shift = __builtin_ctzll(fields[i].bits);

		config |= number(source, fields[i].key, fields[i].bits >> shift) << shift;
	}
	if (!is_fixed(source) && !(config & PMC_SEL_EVENT))
		refuse(source, "EventCode");
	/* The oldest tables give fixed counters no umask, and number them from 1. */
	if (is_fixed(source) && !umask) {
		const char *text = pmc_source_text(source->event, "Counter") + strlen(FIXED);

		umask = next_number(source, "Counter", &text, MOST_COUNTERS);
		config = PMC_CODE(0, umask);
	}
	if (is_fixed(source) && (config & PMC_SEL_EVENT || !umask || umask > MOST_COUNTERS))
		refuse(source, "code for a fixed counter");
	return config;
}

static unsigned int flags_of(const struct source *source)
{
	unsigned int flags = number(source, "Deprecated", 1) ? PMC_EVENT_DEPRECATED : 0;

	if (number(source, "MSRIndex", UINT32_MAX) &&
	    !strchr(pmc_source_text(source->event, "MSRIndex"), ','))
		flags |= PMC_EVENT_ONE_MSR;
	for (size_t i = 0; i < G_N_ELEMENTS(sampled); i++)
		if (g_str_has_suffix(pmc_source_text(source->event, "EventName"), sampled[i]))
			flags |= PMC_EVENT_SAMPLED;
	return flags;
}

static void add_cell(GString *rows, const char *text, char end)
{
	g_autofree char *cell = g_strdup(text);

	for (char *c = cell; *c; c++)
		if (g_ascii_iscntrl(*c))
			*c = ' ';
	g_string_append_printf(rows, "%s%c", g_strstrip(cell), end);
}

/* Linux's spelling of the offcore events that perfmon writes in ways of its own. */
static char *name_of(const struct source *source)
{
	static GRegex *others;

	others =
		others ?:
			 g_regex_new("(?<=^OFFCORE_RESPONSE)_0\\.|:request=|:response=", 0, 0, NULL);
	return g_regex_replace_literal(others, pmc_source_text(source->event, "EventName"), -1, 0,
				       ".", 0, NULL);
}

static void add_event(GString *rows, const struct source *source)
{
	g_autofree char *name = name_of(source);
	const char *errata = pmc_source_text(source->event, "Errata");
	uint64_t msr = number(source, "MSRIndex", UINT32_MAX);
	uint32_t counters = counters_of(source);

	/* Without a filter these count nothing. */
	if (!strcmp(name, "OFFCORE_RESPONSE") || !strcmp(name, "OCR"))
		return;
	if (may_have_lost_umask(source) && !umask_of(source)) {
		warnx("%s: %s is left out, since these files may have lost its umask",
		      source->core->name, name);
		return;
	}
	/* Linux's files leave out CounterHTOff, so all of their counters stand for all there are. */
	if (counters == source->core->general)
		counters = UINT32_MAX;
	add_cell(rows, name, '\t');
	g_string_append_printf(rows, "%" PRIx64 "\t%x\t%" PRIx64 "\t%" PRIx64 "\t%x\t",
			       config_of(source), counters, msr,
			       msr ? number(source, "MSRValue", UINT64_MAX - 1) : 0,
			       flags_of(source));
	add_cell(rows, g_ascii_isupper(*errata) ? errata : "", '\t');
	add_cell(rows, pmc_source_text(source->event, "BriefDescription"), '\n');
}

GString *pmc_convert_events(struct pmc_source_core *core)
{
	GString *rows = g_string_new(NULL);
	struct source source = { core };
	size_t i;

	json_array_foreach(core->events, i, source.event) {
		source.wide_umasks |= number(&source, "UMask", 0xffff) > 0xff;
		core->general |= counters_of(&source);
		if (is_fixed(&source))
			core->fixed |= 1U << (((config_of(&source) & PMC_SEL_UMASK) >> 8) - 1);
	}
	json_array_foreach(core->events, i, source.event)
		add_event(rows, &source);
	return rows;
}

GString *pmc_convert_metrics(const struct pmc_source_core *core)
{
	static const char *const keys[PMC_METRICS_COLUMNS] = {
		[PMC_METRICS_NAME] = "MetricName",
		[PMC_METRICS_FORMULA] = "MetricExpr",
		[PMC_METRICS_GROUPS] = "MetricGroup",
		[PMC_METRICS_SCALE] = "ScaleUnit",
		[PMC_METRICS_DESCRIPTION] = "BriefDescription",
	};
	GString *rows = g_string_new(NULL);
	json_t *metric;
	size_t i;

	json_array_foreach(core->metrics, i, metric) {
		if (!*pmc_source_text(metric, "MetricExpr"))
			errx(1, "%s: the metric '%s' has no MetricExpr", core->name,
			     pmc_source_text(metric, "MetricName"));
		for (size_t column = 0; column < PMC_METRICS_COLUMNS; column++)
			add_cell(rows, pmc_source_text(metric, keys[column]),
				 column + 1 < PMC_METRICS_COLUMNS ? '\t' : '\n');
	}
	return rows;
}
