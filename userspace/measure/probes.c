// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From the texts of --probe to probes that are attached. */
#include <errno.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "measure/kallsyms.h"
#include "measure/probes.h"
#include "output/message.h"
#include "output/words.h"

/* Those from here on are x32's. */
#define SYSCALLS 512
#define IRQS "/sys/kernel/irq"

struct finder {
	GArray *specs;
	GHashTable *seen; /* a text for each of those */
	struct pmc_symbols *symbols; /* read when first needed */
	unsigned int n_functions;
	struct pmc_sentences *warnings;
	struct pmc_error *error;

	/* Of the text at hand. */
	const char *pattern;
	enum pmc_probe_kind kind;
	bool found;
	char nearest[PMC_NAME_SIZE];
	unsigned int distance;
};

static bool is_pattern(const char *text)
{
	return strpbrk(text, "*?[");
}

static void add(struct finder *finder, enum pmc_probe_kind kind, const char *name, uint64_t key)
{
	struct pmc_probe_spec spec = { .key = key, .kind = kind };
	bool by_key = kind == PMC_PROBE_SYSCALL || (kind == PMC_PROBE_FUNCTION && key);

	finder->found = true;
	spec.flags = is_pattern(finder->pattern) ? PMC_PROBE_MATCHED : 0;
	g_strlcpy(spec.name, name, sizeof(spec.name));
	if (!g_hash_table_add(finder->seen, g_strdup_printf("%d %llx %s", kind, spec.key,
							    by_key ? "" : spec.name)))
		return;
	g_array_append_val(finder->specs, spec);
	finder->n_functions += kind == PMC_PROBE_FUNCTION;
}

static void offer(struct finder *finder, enum pmc_probe_kind kind, const char *name, uint64_t key)
{
	unsigned int distance;

	if (!strcmp(finder->pattern, name) || !fnmatch(finder->pattern, name, 0)) {
		add(finder, kind, name, key);
		return;
	}
	distance =
		is_pattern(finder->pattern) ? UINT_MAX : pmc_typing_distance(finder->pattern, name);
	if (distance < finder->distance) {
		finder->distance = distance;
		g_strlcpy(finder->nearest, name, sizeof(finder->nearest));
	}
}

/* One that is newer than the headers that we were built with goes by its number. */
static void offer_syscalls(struct finder *finder)
{
	static const char names[SYSCALLS][32] = {
#include "syscall_names.h"
	};

	for (unsigned int i = 0; i < SYSCALLS; i++) {
		char number[8];

		snprintf(number, sizeof(number), "%u", i);
		if (!strcmp(finder->pattern, number))
			add(finder, PMC_PROBE_SYSCALL, *names[i] ? names[i] : number, i);
		else
			offer(finder, PMC_PROBE_SYSCALL, *names[i] ? names[i] : number, i);
	}
}

static void offer_irqs(struct finder *finder)
{
	static const char *const vectors[] = { "local_timer", "reschedule", "call_function",
					       "call_function_single", "irq_work" };
	g_autoptr(GDir) lines = g_dir_open(IRQS, 0, NULL);
	const char *line;

	for (size_t i = 0; i < G_N_ELEMENTS(vectors); i++)
		offer(finder, PMC_PROBE_VECTOR, vectors[i], 0);
	while (lines && (line = g_dir_read_name(lines))) {
		g_autofree char *path = g_build_filename(IRQS, line, "actions", NULL);
		g_autofree char *text = NULL;

		g_file_get_contents(path, &text, NULL, NULL);
		for (char *rest = text; rest;) {
			const char *handler = strsep(&rest, ",\n");

			if (*handler)
				offer(finder, PMC_PROBE_IRQ, handler, strtoul(line, NULL, 10));
		}
	}
}

static void offer_softirqs(struct finder *finder)
{
	static const char *const names[] = { "HI",	 "TIMER",   "NET_TX", "NET_RX",	 "BLOCK",
					     "IRQ_POLL", "TASKLET", "SCHED",  "HRTIMER", "RCU" };

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		offer(finder, PMC_PROBE_SOFTIRQ, names[i], i);
}

static const struct pmc_symbols *symbols_of(struct finder *finder)
{
	if (!finder->symbols)
		finder->symbols = pmc_symbols_read();
	return finder->symbols;
}

static void add_match(void *data, const char *name, uint64_t address)
{
	struct finder *finder = data;

	add(finder, finder->kind, name, finder->kind == PMC_PROBE_FUNCTION ? address : 0);
}

static void offer_works(struct finder *finder)
{
	finder->kind = PMC_PROBE_WORK;
	if (!strcmp(finder->pattern, "*"))
		add(finder, PMC_PROBE_WORK, "*", 0);
	else
		pmc_symbols_match(symbols_of(finder), finder->pattern, add_match, finder);
}

static const struct source {
	const char *prefix, *noun, *list;
	void (*offer)(struct finder *finder);
} sources[] = {
	{ "syscall:", "system call", "give a name from syscalls(2), or a number", offer_syscalls },
	{ "irq:", "interrupt handler", "/proc/interrupts has their names", offer_irqs },
	{ "softirq:", "softirq", "/proc/softirqs has their names", offer_softirqs },
	{ "work:", "function", "'work:*' shows those that run", offer_works },
};

static int find_in_source(struct finder *finder, const struct source *source)
{
	finder->pattern += strlen(source->prefix);
	finder->distance = 3;
	*finder->nearest = '\0';
	source->offer(finder);
	if (finder->found)
		return 0;
	pmc_error_set(finder->error, "no %s %s '%s'", source->noun,
		      is_pattern(finder->pattern) ? "matches" : "is called", finder->pattern);
	if (*finder->nearest)
		pmc_error_fix(finder->error, "did you mean %s%s?", source->prefix, finder->nearest);
	else
		pmc_error_fix(finder->error, "%s", source->list);
	return -ENOENT;
}

static int find_function(struct finder *finder)
{
	unsigned int before = finder->n_functions;
	uint64_t address;
	int err = pmc_symbols_find(symbols_of(finder), finder->pattern, &address, finder->warnings,
				   finder->error);

	if (!err)
		add(finder, PMC_PROBE_FUNCTION, finder->pattern, address);
	/* It is another name of one that we have. By name, each gets its own region. */
	if (!err && finder->n_functions == before)
		add(finder, PMC_PROBE_FUNCTION, finder->pattern, 0);
	return err;
}

static int find_functions(struct finder *finder)
{
	if (!pmc_symbols_have_addresses(symbols_of(finder))) {
		pmc_error_set(finder->error, "'%s' needs the addresses in /proc/kallsyms",
			      finder->pattern);
		pmc_error_fix(finder->error, "run as root, with kernel.kptr_restrict below 2");
		return -EPERM;
	}
	finder->kind = PMC_PROBE_FUNCTION;
	pmc_symbols_match(finder->symbols, finder->pattern, add_match, finder);
	if (finder->found)
		return 0;
	pmc_error_set(finder->error, "no function matches '%s'", finder->pattern);
	pmc_error_fix(finder->error, "load the module that has them; /proc/kallsyms has all names");
	return -ENOENT;
}

static int find(struct finder *finder, const char *text)
{
	finder->pattern = text;
	finder->found = false;
	for (size_t i = 0; i < G_N_ELEMENTS(sources); i++)
		if (g_str_has_prefix(text, sources[i].prefix))
			return find_in_source(finder, &sources[i]);
	return is_pattern(text) ? find_functions(finder) : find_function(finder);
}

static void warn_of_namesakes(const struct finder *finder)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

	for (size_t i = 0; i < finder->specs->len; i++) {
		struct pmc_probe_spec *spec =
			&g_array_index(finder->specs, struct pmc_probe_spec, i);

		if (spec->kind == PMC_PROBE_FUNCTION && !g_hash_table_add(names, spec->name)) {
			pmc_say(finder->warnings,
				"functions that have the same name, such as %s, share one region",
				spec->name);
			return;
		}
	}
}

static int refuse_too_many(const struct finder *finder)
{
	bool functions = finder->n_functions > PMC_MAX_FUNCTIONS;

	if (!functions && finder->specs->len <= PMC_MAX_ATTACHED)
		return 0;
	pmc_error_set(finder->error, "--probe matches %u %s, and a session can have %d",
		      functions ? finder->n_functions : finder->specs->len,
		      functions ? "functions" : "things to probe",
		      functions ? PMC_MAX_FUNCTIONS : PMC_MAX_ATTACHED);
	pmc_error_fix(finder->error, "give a narrower pattern");
	return -E2BIG;
}

int pmc_probes_find(GArray *specs, const GPtrArray *texts, struct pmc_sentences *warnings,
		    struct pmc_error *error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct finder finder = { specs, seen, .warnings = warnings, .error = error };
	int err = 0;

	g_array_set_size(specs, 0);
	/* Names come first, so that a pattern does not make one optional. */
	for (int patterns = 0; patterns < 2; patterns++)
		pmc_for_each(const char, text, texts)
			if (!err && is_pattern(text) == patterns)
				err = find(&finder, text);
	pmc_symbols_free(finder.symbols);
	err = err ?: refuse_too_many(&finder);
	if (!err)
		warn_of_namesakes(&finder);
	return err;
}

static bool is_asked_to_end(void)
{
	sigset_t set;

	return !sigpending(&set) && (sigismember(&set, SIGINT) || sigismember(&set, SIGTERM) ||
				     sigismember(&set, SIGHUP) || sigismember(&set, SIGQUIT));
}

int pmc_probes_attach(struct pmc_pmu *pmu, const GArray *specs, uint32_t max_calls,
		      struct pmc_sentences *warnings, struct pmc_error *error)
{
	struct pmc_attachment attachment = { (uintptr_t)specs->data, specs->len, max_calls };
	int err = 0;

	while (!err && attachment.done < specs->len) {
		if (attachment.done)
			pmc_progress("attaching probes: %u of %u", attachment.done, specs->len);
		if (is_asked_to_end())
			return pmc_fail(error, -EINTR, "interrupted while attaching probes");
		err = pmc_pmu_attach(pmu, &attachment, error);
	}
	pmc_progress_clear();
	if (!err && attachment.skipped == specs->len && specs->len)
		return pmc_fail(error, -EINVAL, "the kernel allows no probe on the %u that matched",
				specs->len);
	if (!err && attachment.skipped)
		pmc_say(warnings,
			"%u of the %u that matched cannot be probed and %s skipped; what they count is in their callers",
			attachment.skipped, specs->len, attachment.skipped > 1 ? "were" : "was");
	return err;
}
