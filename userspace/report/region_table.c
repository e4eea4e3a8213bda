// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table with a row for each region: its calls, what one of them counts, and the rates. */
#include <string.h>

#include "report/regions.h"

#define RATE_KEY_SIZE 128

/* The same signs as in figures. */
enum mark {
	ESTIMATED,
	DERIVED,
	UNTRUSTWORTHY,
	OVERHEAD,
	MARKS
};

static const struct {
	const char *sign, *meaning;
} marks[MARKS] = {
	[ESTIMATED] = { "~", "estimated" },
	[DERIVED] = { "*", "derived" },
	[UNTRUSTWORTHY] = { "!", "untrustworthy" },
	[OVERHEAD] = { "+", "over a tenth is overhead" },
};

struct sheet {
	const struct pmc_region_list *list;
	const struct pmc_record *record;
	bool selves; /* self counts, in place of all else */
	struct pmc_table *table;
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n_groups;
	bool mixed_modes;
	bool marked[MARKS];
};

static void mark(struct sheet *sheet, const char *key, enum mark which, bool applies)
{
	if (!applies)
		return;
	sheet->marked[which] = true;
	pmc_table_append(sheet->table, key, marks[which].sign);
}

/* The prefix keeps an event's text apart from the other columns' keys. */
static char *event_key(const struct pmc_count *count, bool per_unit)
{
	return g_strconcat(per_unit ? "unit:" : "call:", count->event, NULL);
}

static char *rate_key(char key[RATE_KEY_SIZE], const struct sheet *sheet, enum pmc_metric_id id,
		      enum pmc_mode mode)
{
	snprintf(key, RATE_KEY_SIZE, ">%s%s%.1s", pmc_formula(id)->key,
		 sheet->mixed_modes && mode ? ":" : "",
		 sheet->mixed_modes && mode ? pmc_mode_name(mode) : "");
	return key;
}

/* The miss rates, IPC, and what the rows are sorted by. */
static bool shows_rate(const struct sheet *sheet, enum pmc_metric_id id)
{
	const struct pmc_sort_key *key = &sheet->list->key;

	return id <= PMC_L3_MISS_RATE || id == PMC_IPC ||
	       (pmc_metric_is_fraction(id) && pmc_formula(id)->listing != PMC_NOT_LISTED) ||
	       (key->kind == PMC_SORT_RATE && key->rate == id);
}

static void add_event_columns(struct sheet *sheet, bool per_unit)
{
	pmc_for_each(const struct pmc_count, count, sheet->record->counts) {
		g_autofree char *key = event_key(count, per_unit);
		g_autofree char *title =
			g_strconcat(">", count->event, per_unit ? "/unit" : "", NULL);

		pmc_table_add_column(sheet->table, key, title);
	}
}

static void open_table(struct sheet *sheet)
{
	static const struct pmc_table_column columns[] = {
		{ "region", "<region" }, { "source", "<source" }, { "core_type", "<core type" }, {}
	};
	struct pmc_table *table = pmc_table_open(sheet->list->page->out, columns, NULL);
	char key[RATE_KEY_SIZE];

	sheet->table = table;
	pmc_table_begin_group(table);
	pmc_table_add_column(table, "calls", ">calls");
	pmc_table_add_column(table, "dropped", ">dropped");
	pmc_table_add_column(table, "missed", ">missed");
	add_event_columns(sheet, false);
	pmc_table_begin_group(table);
	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++)
		for (size_t i = 0; shows_rate(sheet, id) && i < sheet->n_groups; i++)
			pmc_table_add_column(table, rate_key(key, sheet, id, sheet->groups[i].mode),
					     key);
	pmc_table_begin_group(table);
	pmc_table_add_column(table, "units", ">units");
	add_event_columns(sheet, true);
}

static void put_mean(struct sheet *sheet, const struct pmc_scope *scope,
		     const struct pmc_count *count, bool per_unit)
{
	struct pmc_value raw = pmc_scope_sum(scope, count, PMC_ALL);
	struct pmc_value net = pmc_scope_net(scope, raw);
	g_autofree char *key = event_key(count, per_unit);
	double overhead =
		(double)(sheet->selves ? raw.self_overhead :
					 raw.calls * pmc_overhead_of(&raw) + raw.inner_overhead);
	uint64_t amount = sheet->selves ? net.self : net.count;

	if (per_unit && (!raw.units || !pmc_usable(raw.status)))
		return;
	if (raw.status == PMC_INVALID) {
		pmc_cell_count(sheet->table, key, 0, PMC_INVALID);
	} else if (!pmc_usable(raw.status) || !raw.calls) {
		/* The record's own totals say which events were not measured at all. */
		if (pmc_count_total(count).status != PMC_NOT_MEASURED)
			pmc_table_text(sheet->table, key, "-");
	} else if (sheet->selves && !net.has_self) {
		pmc_table_text(sheet->table, key, "unknown");
	} else {
		pmc_cell_mean(sheet->table, key,
			      (double)amount / (double)(per_unit ? raw.units : raw.calls));
		mark(sheet, key, ESTIMATED, raw.status == PMC_ESTIMATED);
		mark(sheet, key, DERIVED, raw.status == PMC_DERIVED);
		mark(sheet, key, OVERHEAD,
		     amount && (!scope->subtract_overhead || raw.overhead_unknown) &&
			     overhead > PMC_NOTABLE_OVERHEAD * (double)amount);
	}
}

static void put_rates(struct sheet *sheet, struct pmc_scope scope, struct pmc_count_group group)
{
	g_autofree struct pmc_analysis *analysis = NULL;
	char key[RATE_KEY_SIZE];

	scope.group = group;
	analysis = pmc_analyse(sheet->record, &scope);
	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++) {
		const struct pmc_metric *rate = &analysis->metrics[id];

		if (!shows_rate(sheet, id) || (rate->status == PMC_NOT_MEASURED && !rate->withheld))
			continue;
		pmc_cell_metric(sheet->table, rate_key(key, sheet, id, group.mode), id, rate);
		if (!pmc_usable(rate->status))
			continue;
		mark(sheet, key, ESTIMATED, rate->scaled);
		mark(sheet, key, DERIVED, rate->status == PMC_DERIVED);
		mark(sheet, key, UNTRUSTWORTHY, rate->untrustworthy);
		mark(sheet, key, OVERHEAD, rate->overhead > 0 && !scope.subtract_overhead);
	}
}

/* Fills the row with the counts of @core_type, or with those that have none. */
static void put_counts(struct sheet *sheet, const struct pmc_scope *scope, const char *core_type)
{
	uint64_t units = 0;

	pmc_for_each(const struct pmc_count, count, sheet->record->counts) {
		struct pmc_value value;

		if (pmc_record_find_count(sheet->record, count->event, core_type) != count)
			continue;
		put_mean(sheet, scope, count, false);
		if (sheet->selves)
			continue;
		put_mean(sheet, scope, count, true);
		value = pmc_scope_value(scope, count, PMC_ALL);
		if (!units && pmc_usable(value.status))
			units = value.units;
	}
	if (units)
		pmc_table_count(sheet->table, "units", units);
	for (size_t i = 0; !sheet->selves && i < sheet->n_groups; i++)
		if (!g_strcmp0(sheet->groups[i].core_type, core_type))
			put_rates(sheet, *scope, sheet->groups[i]);
}

/* The first value on @core_type that has calls or is invalid; else one that is not measured. */
static struct pmc_value calls_on(const struct sheet *sheet, const struct pmc_scope *scope,
				 const char *core_type)
{
	pmc_for_each(const struct pmc_count, count, sheet->record->counts) {
		struct pmc_value sum;

		if (g_strcmp0(count->core_type, core_type))
			continue;
		sum = pmc_scope_sum(scope, count, PMC_ALL);
		if (sum.status == PMC_INVALID || (pmc_usable(sum.status) && sum.calls))
			return sum;
	}
	return (struct pmc_value){ .status = PMC_NOT_MEASURED };
}

static void start_row(struct sheet *sheet, const struct pmc_record_region *region,
		      const char *core_type)
{
	pmc_table_row(sheet->table);
	pmc_table_text(sheet->table, "region", region->name);
	pmc_table_text(sheet->table, "source", region->source);
	pmc_table_text(sheet->table, "core_type", core_type);
}

static void put_calls(struct sheet *sheet, const struct pmc_record_region *region)
{
	struct pmc_call_totals totals = pmc_record_calls(region, PMC_ALL);

	pmc_table_text(sheet->table, "calls", PMC_REGION_CALLS_TEXT(region));
	if (totals.dropped && !sheet->selves)
		pmc_table_count(sheet->table, "dropped", totals.dropped);
	if (totals.missed && !sheet->selves)
		pmc_table_count(sheet->table, "missed", totals.missed);
}

/* Core types are never added up: a region that ran on several has a row for each, below its own. */
static void add_region(struct sheet *sheet, const struct pmc_record_region *region)
{
	struct pmc_scope scope = pmc_region_scope(sheet->list, region);
	g_autoptr(GPtrArray) types = g_ptr_array_new();

	pmc_for_each(char, type, sheet->list->core_types)
		if (calls_on(sheet, &scope, type).status != PMC_NOT_MEASURED)
			g_ptr_array_add(types, type);
	start_row(sheet, region, types->len > 1 ? "all" : types->len ? types->pdata[0] : NULL);
	put_calls(sheet, region);
	put_counts(sheet, &scope, NULL);
	pmc_for_each(const char, type, types) {
		if (types->len > 1) {
			struct pmc_value sum = calls_on(sheet, &scope, type);

			start_row(sheet, region, type);
			pmc_table_text(sheet->table, "calls", PMC_CALLS_TEXT(&sum));
		}
		put_counts(sheet, &scope, type);
	}
}

static void write_sheet(const struct pmc_region_list *list, const char *heading, bool selves)
{
	struct sheet sheet = { list, list->page->record, selves };
	FILE *out = list->page->out;
	bool any = false;

	sheet.n_groups = pmc_record_groups(sheet.record, sheet.groups);
	for (size_t i = 1; i < sheet.n_groups; i++)
		sheet.mixed_modes |= sheet.groups[i].mode != sheet.groups[0].mode;
	pmc_write_region_heading(list->page, heading, list->page->options->subtract_overhead);
	open_table(&sheet);
	pmc_for_each(const struct pmc_record_region, region, list->shown)
		add_region(&sheet, region);
	pmc_table_close(sheet.table);
	for (size_t i = 0; i < MARKS; i++) {
		if (sheet.marked[i])
			fprintf(out, "%s%s %s", any ? "; " : "\n  ", marks[i].sign,
				marks[i].meaning);
		any |= sheet.marked[i];
	}
	fputs(any ? "\n" : "", out);
}

static void write_slow_readers(const struct pmc_region_list *list)
{
	g_autoptr(GString) text = g_string_new(NULL);

	pmc_for_each(const struct pmc_record_region, region, list->shown)
		if (region->read_by & PMC_BY_IOCTL)
			g_string_append_printf(
				text, "%s%s%s",
				text->len ? ", " : "Read by system call: ", region->name,
				region->read_by & PMC_BY_RDPMC ? " (partly)" : "");
	if (!text->len)
		return;
	fputc('\n', list->page->out);
	pmc_put_paragraph(list->page->out, "  ", text->str);
}

void pmc_write_region_table(const struct pmc_region_list *list)
{
	g_autofree char *heading =
		g_strdup_printf("Regions: the mean of a call, sorted by %s%s",
				list->key.kind == PMC_SORT_EVENT ? "total " : "", list->key.name);

	if (!list->shown->len)
		return;
	write_sheet(list, heading, false);
	write_slow_readers(list);
}

void pmc_write_self_table(const struct pmc_region_list *list)
{
	if (list->page->record->paths->len && list->shown->len)
		write_sheet(list, "Self counts: the mean of a call, without inner regions", true);
}
