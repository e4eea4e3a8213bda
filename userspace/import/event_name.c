// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What can be told from an event's name alone. */
#include "import/event_name.h"
#include "import/import.h"
#include "lib/event/event.h"
#include "lib/intel/model.h"

/* A program's output may hold any number of different words. */
#define MAX_CACHED 65536

/* The names of other tools that the event tables do not know. */
static const struct {
	const char *name;
	enum pmc_role role;
} foreign[] = {
	/* nanoBench */
	{ "Instructions retired", PMC_ROLE_INSTRUCTIONS },
	{ "Core cycles", PMC_ROLE_CYCLES },
	{ "Reference cycles", PMC_ROLE_REF_CYCLES },
	{ "INST_RETIRED", PMC_ROLE_INSTRUCTIONS },
	{ "CORE_CYCLES", PMC_ROLE_CYCLES },
};

/* perf list: how its hardware, software and cache events begin. */
static const char *const perf_prefixes[] = {
	"task-clock", "cpu-clock",  "context-switches", "cpu-migrations", "page-faults",
	"branch-",    "bus-cycles", "stalled-cycles-",	"minor-faults",	  "major-faults",
	"L1-dcache-", "L1-icache-", "duration_time",	"LLC-",		  "dTLB-",
	"iTLB-",      "cpu/",	    "cpu_core/",	"cpu_atom/",	  "cpu_lowpower/",
};

/* "cpu_core/NAME/", our own earlier "core/NAME/", or "NAME [cpu_core]" as perf 5.13 to 5.18 has it. */
static const char *core_type_of(const char *name)
{
	static const char *const types[] = { "core", "atom", "lowpower" };
	const char *bracket = strstr(name, " [");
	const char *pmu = bracket		  ? pmc_after(bracket + 2, "cpu_") :
			  pmc_after(name, "cpu_") ?:
						    name;

	for (size_t i = 0; pmu && i < G_N_ELEMENTS(types); i++) {
		const char *end = pmc_after(pmu, types[i]);

		if (end && (*end == '/' || *end == ']'))
			return types[i];
	}
	return NULL;
}

static enum pmc_role role_of(const char *name)
{
	g_autofree char *as_perf = core_type_of(name) && !pmc_after(name, "cpu_") ?
					   g_strconcat("cpu_", name, NULL) :
					   NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(foreign); i++)
		if (!g_ascii_strcasecmp(name, foreign[i].name))
			return foreign[i].role;
	return strchr(name, ' ') ? PMC_ROLE_NONE : pmc_role_from_name(as_perf ?: name);
}

/* The letters after the last colon or slash, if all are modifiers of perf-list(1); else "". */
static struct pmc_span modifiers_of(const char *name)
{
	const char *end = name + strlen(name), *start;

	if (end > name && end[-1] == '/')
		end--;
	for (start = end; start > name && strchr("ukhpPGHSDIWebRX", start[-1]);)
		start--;
	if (start == name || (start[-1] != ':' && (start[-1] != '/' || *end)))
		start = end;
	return pmc_span_between(start, end);
}

static enum pmc_mode mode_of(const char *name)
{
	struct pmc_span modifiers = modifiers_of(name);
	bool user = pmc_span_has(modifiers, 'u'), kernel = pmc_span_has(modifiers, 'k');

	/* libpfm's spelling, which PAPI uses */
	if (strstr(name, ":u=") || strstr(name, ":k=")) {
		user = strstr(name, ":u=1");
		kernel = strstr(name, ":k=1");
	}
	if (user == kernel)
		return PMC_MODE_ALL;
	return user ? PMC_MODE_USER : PMC_MODE_KERNEL;
}

/* Intel's "L2_RQSTS.MISS", libpfm's "L2_RQSTS:MISS", or a PAPI preset. */
static bool is_vendor_name(const char *name)
{
	size_t length = strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");

	if (pmc_after(name, "PAPI_"))
		return length > 7 && memchr(name + 6, '_', 3);
	return length >= 3 && (name[length] == '.' || name[length] == ':') &&
	       name[length + 1] >= 'A' && name[length + 1] <= 'Z';
}

/* The length of perf's "r01d1" at the start of @name, or 0. */
static size_t raw_length(const char *name)
{
	size_t length = *name == 'r' ? 1 + strspn(name + 1, "0123456789abcdefABCDEF") : 0;

	return length > 2 && strcspn(name, "0123456789") < length &&
			       !g_ascii_isalnum(name[length]) ?
		       length :
		       0;
}

static enum pmc_name_kind classify(const char *name)
{
	size_t length = strlen(name), letters = 0;
	bool known = role_of(name) != PMC_ROLE_NONE || !strcmp(name, "branches");

	for (size_t i = 0; i < length; i++) {
		if (g_ascii_isalpha(name[i]))
			letters++;
		else if (!known && !g_ascii_isdigit(name[i]) && !strchr("_.-:/=,@", name[i]))
			return PMC_NAME_NONE;
	}
	if (known)
		return letters == length ? PMC_NAME_COMMON : PMC_NAME_EVENT;
	if (!letters || strchr(".-:/=,@", name[0]) || strchr(".-:=,", name[length - 1]))
		return PMC_NAME_NONE;
	if (pmc_generic_meaning(name, false) || is_vendor_name(name) || modifiers_of(name).length)
		return PMC_NAME_EVENT;
	for (size_t i = 0; i < G_N_ELEMENTS(perf_prefixes); i++)
		if (!g_ascii_strncasecmp(name, perf_prefixes[i], strlen(perf_prefixes[i])))
			return PMC_NAME_EVENT;
	if (raw_length(name) == length)
		return PMC_NAME_SHAPED;
	return strpbrk(name, "_-/:") ? PMC_NAME_SHAPED : PMC_NAME_WORD;
}

enum pmc_name_kind pmc_name_kind(GHashTable *cache, struct pmc_span name)
{
	char text[PMC_IMPORT_MAX_NAME + 1];
	enum pmc_name_kind kind;
	void *known;

	if (!name.length || name.length > PMC_IMPORT_MAX_NAME)
		return PMC_NAME_NONE;
	memcpy(text, name.at, name.length);
	text[name.length] = '\0';
	if (g_hash_table_lookup_extended(cache, text, NULL, &known))
		return GPOINTER_TO_INT(known);
	kind = classify(text);
	if (g_hash_table_size(cache) < MAX_CACHED)
		g_hash_table_insert(cache, g_strdup(text), GINT_TO_POINTER(kind));
	return kind;
}

bool pmc_name_may_be_event(struct pmc_span name, enum pmc_name_kind kind)
{
	if (kind != PMC_NAME_SHAPED)
		return kind > PMC_NAME_SHAPED;
	return name.at[0] < 'a' || pmc_span_has(name, '.') || pmc_span_has(name, ':') ||
	       raw_length(name.at) == name.length;
}

struct pmc_count *pmc_name_add_count(struct pmc_record *record, const char *name)
{
	struct pmc_count *count = pmc_record_add_count(record, name, core_type_of(name));
	const char *bracket = strstr(name, " [");
	g_autofree char *bare = bracket ? g_strndup(name, bracket - name) : g_strdup(name);

	count->role = role_of(bare);
	count->mode = mode_of(bare);
	count->note = pmc_generic_meaning(bare, false);
	if (count->role == PMC_ROLE_NONE && pmc_after(bare, "PAPI_"))
		count->note = "a PAPI preset, which stands for different events on different CPUs";
	return count;
}

/* Returns whether it is a raw code of a core's PMU. */
static bool decode(struct pmc_record *record, struct pmc_count *count,
		   const struct pmc_machine *machine)
{
	const char *slash = strchr(count->event, '/'), *code = slash ? slash + 1 : count->event;
	g_autofree char *bare = g_strndup(code, raw_length(code) ?: strcspn(code, "/"));
	struct pmc_event_list list = { 0 };

	if ((slash && !count->core_type && !pmc_after(count->event, "cpu/")) ||
	    !(raw_length(code) || (slash && (strstr(bare, "event=") || strstr(bare, "config=")))))
		return false;
	if (machine) {
		g_autofree char *text =
			raw_length(code) ? g_strdup(bare) : g_strdup_printf("cpu/%s/", bare);

		pmc_events_parse(&list, machine, text, NULL);
	}
	for (size_t i = 0; list.count == 1 && i < machine->type_count; i++) {
		const struct pmc_encoding *meaning = &list.events[0].on[i];

		if (meaning->present && *meaning->name &&
		    (machine->type_count == 1 ?
			     !count->core_type || !strcmp(count->core_type,
							  pmc_core_perf_name(&machine->types[i])) :
			     !g_strcmp0(count->core_type, machine->types[i].name))) {
			count->name = pmc_record_text(record, meaning->name);
			count->role = meaning->role;
		}
	}
	if (machine && !count->name)
		count->note =
			machine->type_count > 1 && !count->core_type ?
				"a raw code of no core type: give --cpu one core of the hybrid" :
				"a raw code that has no name on the given CPU";
	pmc_events_free(&list);
	return true;
}

/* likwid's MEM_LOAD_RETIRED_L3_ALL and its kin have the bits of both the hits and the misses. */
static void derive_hits(struct pmc_record *record, const struct pmc_count *all)
{
	g_autofree char *stem = g_strndup(all->event, strlen(all->event) - strlen("ALL"));
	g_autofree char *hits = g_strconcat(stem, "HIT", NULL);
	g_autofree char *misses = g_strconcat(stem, "MISS", NULL);
	const struct pmc_count *miss = pmc_record_find_count(record, misses, NULL);
	struct pmc_value whole = pmc_count_total(all), part;
	struct pmc_count *hit;

	if (!miss || !miss->role || miss->mode != all->mode || !role_of(hits) ||
	    pmc_record_find_count(record, hits, NULL))
		return;
	part = pmc_count_total(miss);
	if (!pmc_usable(whole.status) || !pmc_usable(part.status) || part.count > whole.count)
		return;
	hit = pmc_name_add_count(record, hits);
	hit->mode = all->mode;
	hit->note = pmc_record_textf(record, "%s less %s", all->event, misses);
	pmc_record_add(record, hit, pmc_at(0, 0, PMC_ALL), whole.count - part.count,
		       MAX(PMC_DERIVED, MAX(whole.status, part.status)));
}

void pmc_names_complete(struct pmc_record *record, const struct pmc_machine *machine)
{
	for (guint i = 0, n = record->counts->len; i < n; i++) {
		struct pmc_count *count = pmc_record_count(record, i);

		if (decode(record, count, machine) && !machine)
			pmc_record_warn(
				record,
				"raw codes have no names or rates unless --cpu MODEL tells where they were counted");
		if (g_str_has_suffix(count->event, "_ALL") && record->n_runs < 2)
			derive_hits(record, count);
	}
}

bool pmc_name_is_clock(struct pmc_span name)
{
	return pmc_span_starts(name, "task-clock") || pmc_span_starts(name, "cpu-clock");
}
