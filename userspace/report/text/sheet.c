// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The table with a row for each region or owner: its calls, its counts and its rates. */
#include <inttypes.h>

#include "analysis/metrics/asked.h"
#include "report/text/sheet.h"

#define RATE_KEY_SIZE 128

/* The same signs as in figures. */
enum mark {
	ESTIMATED,
	DERIVED,
	UNTRUSTWORTHY,
	OVERHEAD,
	CROSS_PASS,
	MARKS
};

static const struct {
	const char *sign, *meaning;
} marks[MARKS] = {
	[ESTIMATED] = { "~", "estimated" },
	[DERIVED] = { "*", "derived" },
	[UNTRUSTWORTHY] = { "!", "untrustworthy" },
	[OVERHEAD] = { "+", "over a tenth is overhead" },
	[CROSS_PASS] = { "^", "across passes" },
};

struct pmc_sheet {
	FILE *out;
	const struct pmc_record *record;
	const struct pmc_sort_key *key;
	unsigned int flags;
	bool selves;
	GPtrArray *core_types; /* their names; empty unless the CPU is a hybrid */
	struct pmc_table *table;
	struct pmc_count_group groups[PMC_MAX_COUNT_GROUPS];
	size_t n_groups;
	bool mixed_modes;
	bool marked[MARKS];
};

static void mark(struct pmc_sheet *sheet, const char *key, enum mark which, bool applies)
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

static char *rate_key(char key[RATE_KEY_SIZE], const struct pmc_sheet *sheet, enum pmc_metric_id id,
		      enum pmc_mode mode)
{
	snprintf(key, RATE_KEY_SIZE, ">%s%s%.1s", pmc_formula(id)->key,
		 sheet->mixed_modes && mode ? ":" : "",
		 sheet->mixed_modes && mode ? pmc_mode_name(mode) : "");
	return key;
}

bool pmc_sheet_shows_rate(const struct pmc_record *record, enum pmc_metric_id id)
{
	return id <= PMC_L3_MISS_RATE || id == PMC_IPC || pmc_asked_find(record, id, NULL) ||
	       (pmc_metric_is_fraction(id) && pmc_formula(id)->listing != PMC_NOT_LISTED);
}

static bool shows_rate(const struct pmc_sheet *sheet, enum pmc_metric_id id)
{
	return pmc_sheet_shows_rate(sheet->record, id) ||
	       (sheet->key->kind == PMC_SORT_RATE && sheet->key->rate == id);
}

static void begin_group(struct pmc_sheet *sheet)
{
	if (!(sheet->flags & PMC_SHEET_BARE))
		pmc_table_begin_group(sheet->table);
}

static void add_event_columns(struct pmc_sheet *sheet, bool per_unit)
{
	pmc_for_each(const struct pmc_count, count, sheet->record->counts) {
		g_autofree char *key = event_key(count, per_unit);
		g_autofree char *title =
			g_strconcat(">", count->event, per_unit ? "/unit" : "", NULL);

		pmc_table_add_column(sheet->table, key, title);
	}
}

static void open_table(struct pmc_sheet *sheet)
{
	static const struct pmc_table_column columns[] = { { "region", "<region" },
							   { "source", "<source" },
							   { "kind", "<part" },
							   { "id", ">id" },
							   { "name", "<name" },
							   { "core_type", "<core type" },
							   {} };
	struct pmc_table_style style = { .alone = sheet->flags & PMC_SHEET_BARE };
	struct pmc_table *table = pmc_table_open(sheet->out, columns, &style);
	char key[RATE_KEY_SIZE];

	sheet->table = table;
	begin_group(sheet);
	pmc_table_add_column(table, "calls", ">calls");
	pmc_table_add_column(table, "dropped", ">dropped");
	pmc_table_add_column(table, "missed", ">missed");
	add_event_columns(sheet, false);
	begin_group(sheet);
	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++)
		for (size_t i = 0; shows_rate(sheet, id) && i < sheet->n_groups; i++)
			pmc_table_add_column(table, rate_key(key, sheet, id, sheet->groups[i].mode),
					     key);
	begin_group(sheet);
	pmc_table_add_column(table, "units", ">units");
	add_event_columns(sheet, true);
}

static void put_amount(struct pmc_sheet *sheet, const struct pmc_scope *scope,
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
	} else if (!pmc_usable(raw.status) || raw.absent || (scope->region && !raw.calls)) {
		/* The record's own totals say which events were not measured, or not split, at all. */
		if (scope->region ? pmc_count_total(count).status != PMC_NOT_MEASURED :
				    pmc_usable(raw.status))
			pmc_table_text(sheet->table, key, "-");
	} else if (sheet->selves && !net.has_self) {
		pmc_table_text(sheet->table, key, "unknown");
	} else {
		struct pmc_value total = pmc_scope_value(scope, count, PMC_ALL);

		if (sheet->flags & PMC_SHEET_TOTALS && !per_unit)
			pmc_table_count(sheet->table, key,
					sheet->selves ? total.self : total.count);
		else
			pmc_cell_mean(sheet->table, key,
				      (double)amount / (double)(per_unit ? raw.units : raw.calls));
		mark(sheet, key, ESTIMATED, raw.status == PMC_ESTIMATED);
		mark(sheet, key, DERIVED, raw.status == PMC_DERIVED);
		mark(sheet, key, OVERHEAD,
		     amount && (!scope->subtract_overhead || raw.overhead_unknown) &&
			     overhead > PMC_NOTABLE_OVERHEAD * (double)amount);
	}
}

static void put_rates(struct pmc_sheet *sheet, struct pmc_scope scope, struct pmc_count_group group)
{
	g_autofree struct pmc_analysis *analysis = NULL;
	char key[RATE_KEY_SIZE];

	scope.group = group;
	analysis = pmc_analyse(sheet->record, &scope);
	for (enum pmc_metric_id id = 0; id < pmc_metric_count(); id++) {
		const struct pmc_metric *rate = &analysis->metrics[id];

		if (!shows_rate(sheet, id) || (rate->status == PMC_NOT_MEASURED && !rate->withheld))
			continue;
		/* Among the rest, some may have run in only one of those passes. */
		if (scope.owners && rate->cross_pass)
			continue;
		pmc_cell_metric(sheet->table, rate_key(key, sheet, id, group.mode), id, rate);
		if (!pmc_usable(rate->status))
			continue;
		mark(sheet, key, ESTIMATED, rate->scaled);
		mark(sheet, key, DERIVED, rate->status == PMC_DERIVED);
		mark(sheet, key, UNTRUSTWORTHY, rate->untrustworthy);
		mark(sheet, key, OVERHEAD, rate->overhead > 0 && !scope.subtract_overhead);
		mark(sheet, key, CROSS_PASS,
		     rate->cross_pass && pmc_asked_find(sheet->record, id, NULL));
	}
}

/* Fills the row with the counts of @core_type, or with those that have none. */
static void put_counts(struct pmc_sheet *sheet, const struct pmc_scope *scope,
		       const char *core_type)
{
	uint64_t units = 0;

	pmc_for_each(const struct pmc_count, count, sheet->record->counts) {
		struct pmc_value value;

		if (pmc_record_find_count(sheet->record, count->event, core_type) != count)
			continue;
		put_amount(sheet, scope, count, false);
		if (sheet->selves)
			continue;
		put_amount(sheet, scope, count, true);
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

/* The first value on @core_type that ran or is invalid; else one that is not measured. */
static struct pmc_value value_on(const struct pmc_sheet *sheet, const struct pmc_scope *scope,
				 const char *core_type)
{
	pmc_for_each(const struct pmc_count, count, sheet->record->counts) {
		struct pmc_value sum;

		if (g_strcmp0(count->core_type, core_type))
			continue;
		sum = pmc_scope_sum(scope, count, PMC_ALL);
		if (sum.status == PMC_INVALID ||
		    (pmc_usable(sum.status) && (scope->region ? sum.calls : sum.count)))
			return sum;
	}
	return (struct pmc_value){ .status = PMC_NOT_MEASURED };
}

static void put_owner(struct pmc_sheet *sheet, const struct pmc_scope *scope)
{
	const struct pmc_owner *owner = pmc_record_owner(sheet->record, scope->part);

	if (scope->owners) {
		pmc_table_textf(sheet->table, "kind", "%s more",
				PMC_COUNT_TEXT(scope->owners->len));
		return;
	}
	pmc_table_text(sheet->table, "kind", pmc_owner_kind_name(owner->kind));
	if (pmc_owner_has_id(owner))
		pmc_table_textf(sheet->table, "id", "%" PRIu64, owner->id);
	pmc_table_text(sheet->table, "name", owner->name);
}

static void start_row(struct pmc_sheet *sheet, const struct pmc_scope *scope, const char *core_type)
{
	pmc_table_row(sheet->table);
	if (scope->region && sheet->flags & PMC_SHEET_REGIONS) {
		pmc_table_text(sheet->table, "region", scope->region->name);
		pmc_table_text(sheet->table, "source", scope->region->source);
	}
	if (sheet->flags & PMC_SHEET_OWNERS)
		put_owner(sheet, scope);
	pmc_table_text(sheet->table, "core_type", core_type);
}

static void put_owner_calls(struct pmc_sheet *sheet, const struct pmc_scope *scope)
{
	uint64_t mean;
	struct pmc_value sum = pmc_scope_owner_calls(scope, &mean);

	if (pmc_usable(sum.status) && (!mean || !(sheet->flags & PMC_SHEET_TOTALS)))
		pmc_table_text(sheet->table, "calls", PMC_CALLS_TEXT(&sum));
	else
		pmc_cell_count(sheet->table, "calls", mean, sum.status);
}

static void put_calls(struct pmc_sheet *sheet, const struct pmc_scope *scope)
{
	struct pmc_call_totals totals;

	if (scope->part.kind)
		put_owner_calls(sheet, scope);
	else
		pmc_table_text(sheet->table, "calls", PMC_REGION_CALLS_TEXT(scope->region));
	if (sheet->flags & (PMC_SHEET_SELVES | PMC_SHEET_OWNERS))
		return;
	totals = pmc_record_calls(scope->region, PMC_ALL);
	if (totals.dropped)
		pmc_table_count(sheet->table, "dropped", totals.dropped);
	if (totals.missed)
		pmc_table_count(sheet->table, "missed", totals.missed);
}

/* Core types are never added up: what ran on several has a row for each, below a region's own. */
void pmc_sheet_add(struct pmc_sheet *sheet, const struct pmc_scope *scope)
{
	g_autoptr(GPtrArray) types = g_ptr_array_new();

	pmc_for_each(char, type, sheet->core_types)
		if (value_on(sheet, scope, type).status != PMC_NOT_MEASURED)
			g_ptr_array_add(types, type);
	if (scope->region || types->len < 2 ||
	    value_on(sheet, scope, NULL).status != PMC_NOT_MEASURED) {
		start_row(sheet, scope,
			  types->len > 1 ? "all" :
			  types->len	 ? types->pdata[0] :
					   NULL);
		if (scope->region)
			put_calls(sheet, scope);
		put_counts(sheet, scope, NULL);
	}
	pmc_for_each(const char, type, types) {
		struct pmc_value sum = value_on(sheet, scope, type);

		if (types->len > 1)
			start_row(sheet, scope, type);
		if (types->len > 1 && scope->region)
			pmc_table_text(sheet->table, "calls", PMC_CALLS_TEXT(&sum));
		put_counts(sheet, scope, type);
	}
}

void pmc_sheet_add_owners(struct pmc_sheet *sheet, const struct pmc_scope *whole, guint limit)
{
	g_autoptr(GArray) owners = pmc_rank_owners(sheet->record, whole, sheet->key);
	struct pmc_scope scope = *whole;
	guint shown = MIN(owners->len, limit);

	for (guint i = 0; i < shown; i++) {
		scope.part = g_array_index(owners, struct pmc_part, i);
		pmc_sheet_add(sheet, &scope);
	}
	if (shown == owners->len)
		return;
	scope.owners = g_array_remove_range(owners, 0, shown);
	scope.part = g_array_index(owners, struct pmc_part, 0);
	pmc_sheet_add(sheet, &scope);
}

struct pmc_sheet *pmc_sheet_open(FILE *out, const struct pmc_record *record,
				 const struct pmc_sort_key *key, unsigned int flags)
{
	struct pmc_sheet *sheet = g_new(struct pmc_sheet, 1);

	*sheet = (struct pmc_sheet){
		out, record, key, flags, flags & PMC_SHEET_SELVES, .core_types = g_ptr_array_new()
	};
	sheet->n_groups = pmc_record_groups(record, sheet->groups);
	for (size_t i = 1; i < sheet->n_groups; i++)
		sheet->mixed_modes |= sheet->groups[i].mode != sheet->groups[0].mode;
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (count->core_type &&
		    !g_ptr_array_find_with_equal_func(sheet->core_types, count->core_type,
						      g_str_equal, NULL))
			g_ptr_array_add(sheet->core_types, (char *)count->core_type);
	open_table(sheet);
	return sheet;
}

void pmc_sheet_close(struct pmc_sheet *sheet)
{
	bool any = false;

	pmc_table_close(sheet->table);
	for (size_t i = 0; !(sheet->flags & PMC_SHEET_BARE) && i < MARKS; i++) {
		if (sheet->marked[i])
			fprintf(sheet->out, "%s%s %s", any ? "; " : "\n  ", marks[i].sign,
				marks[i].meaning);
		any |= sheet->marked[i];
	}
	fputs(any ? "\n" : "", sheet->out);
	g_ptr_array_unref(sheet->core_types);
	g_free(sheet);
}
