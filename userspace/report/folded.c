// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* --folded: a line for each calling path, as flame graph tools read them. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "output/escape.h"
#include "output/file.h"
#include "record/path.h"
#include "report/calls.h"

struct line {
	uint64_t self;
	char stack[];
};

struct folding {
	const char *event;
	bool subtract_overhead;
	GPtrArray *lines;
	GHashTable *by_stack;
	struct pmc_error *error;
};

static const char *label_of(const struct pmc_record *record)
{
	return record->label ?: "the record";
}

int pmc_check_folded(const GPtrArray *records, struct pmc_error *error)
{
	pmc_for_each(const struct pmc_record, record, records) {
		if (record->paths->len && record->counts->len)
			continue;
		pmc_error_set(error, "%s has no calling paths", label_of(record));
		pmc_error_fix(error, "measure with --tree, while a region runs");
		return -EINVAL;
	}
	return 0;
}

static void append_stack(GString *stack, const struct pmc_path *path)
{
	const char *space = strrchr(path->region.name, ' ');

	if (path->parent) {
		append_stack(stack, path->parent);
		g_string_append_c(stack, ';');
	}
	pmc_append_escaped(stack, path->region.name, ";");
	/* flamegraph.pl would take the end of "batch 12" for a count. */
	if (space && g_ascii_isdigit(space[1]) && !space[strspn(space, " .0123456789")]) {
		g_string_truncate(stack, stack->len - strlen(space));
		g_string_append_printf(stack, "\\x20%s", space + 1);
	}
}

static struct line *open_line(struct folding *folding, const struct pmc_path *path)
{
	g_autoptr(GString) stack = g_string_new(NULL);
	struct line *line;

	append_stack(stack, path);
	line = g_hash_table_lookup(folding->by_stack, stack->str);
	if (line)
		return line;
	line = g_malloc0(sizeof(*line) + stack->len + 1);
	memcpy(line->stack, stack->str, stack->len);
	g_ptr_array_add(folding->lines, line);
	g_hash_table_insert(folding->by_stack, line->stack, line);
	return line;
}

static int refuse(const struct folding *folding, const struct pmc_record *record,
		  const char *problem, const char *fix)
{
	pmc_error_set(folding->error, "cannot write folded stacks: in %s, %s %s", label_of(record),
		      folding->event, problem);
	pmc_error_fix(folding->error, "%s", fix);
	return -EINVAL;
}

static int fold_path(struct folding *folding, const struct pmc_record *record,
		     const struct pmc_path *path, const struct pmc_count *count)
{
	struct pmc_value sum = pmc_series_sum(pmc_record_series(&path->region, count), PMC_OVERALL);
	const struct pmc_record_region *region =
		pmc_record_find_region(record, path->region.source, path->region.name);
	struct line *line = open_line(folding, path);

	if (sum.status == PMC_INVALID ||
	    pmc_series_sum(pmc_record_series(region, count), PMC_OVERALL).status == PMC_INVALID)
		return refuse(folding, record, "is invalid", "see the warnings, and measure again");
	if (sum.calls && !sum.has_self)
		return refuse(folding, record, "has no self counts", "measure with --tree");
	if (folding->subtract_overhead && !pmc_self_overhead_known(&sum))
		return refuse(folding, record, "has an overhead that was not measured",
			      "leave out --subtract-overhead");
	if (folding->subtract_overhead)
		sum.self = pmc_net_self(&sum);
	if (__builtin_add_overflow(line->self, pmc_value_mean(sum).self, &line->self))
		return refuse(folding, record, "makes a sum too large", "give fewer records");
	return 0;
}

static int fold_record(struct folding *folding, const struct pmc_record *record)
{
	bool measured = false;

	pmc_for_each(const struct pmc_count, count, record->counts) {
		/* Once for each core type, though it may have been typed twice. */
		if (count != pmc_record_find_count(record, folding->event, count->core_type))
			continue;
		measured |= pmc_usable(pmc_count_total(count).status);
		pmc_for_each(const struct pmc_path, path, record->paths) {
			int err = fold_path(folding, record, path, count);

			if (err)
				return err;
			measured |= pmc_record_series(&path->region, count)->passes->len > 0;
		}
	}
	return measured ? 0 :
			  refuse(folding, record, "was not measured",
				 "put first an event that every record has");
}

static const char *first_event(const struct pmc_record *record)
{
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (!pmc_count_is_software(count))
			return count->event;
	return pmc_record_count(record, 0)->event;
}

int pmc_write_folded(FILE *out, const GPtrArray *records, bool subtract_overhead,
		     struct pmc_error *error)
{
	g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GHashTable) by_stack = g_hash_table_new(g_str_hash, g_str_equal);
	struct folding folding = { NULL, subtract_overhead, lines, by_stack, error };
	int err = pmc_check_folded(records, error);

	for (guint i = 0; !err && i < records->len; i++) {
		folding.event = first_event(records->pdata[0]);
		err = fold_record(&folding, records->pdata[i]);
	}
	if (err)
		return err;
	pmc_for_each(const struct line, line, lines)
		fprintf(out, "%s %" PRIu64 "\n", line->stack, line->self);
	return pmc_flush(out, error);
}
