// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Telling that another tool's counts are from an AMD machine, and reading them so. */
#include <math.h>

#include "import/amd_names.h"
#include "import/span.h"
#include "lib/common/text.h"
#include "lib/core/model.h"
#include "record/vendor.h"

#define WITH_PREFETCHES "lines brought into L1 by prefetches too, so it gives no miss rate"

/* How names begin that only AMD has: in perf, and then in libpfm and likwid. */
static const struct {
	const char *start, *note;
} signs[] = {
	{ "ls_any_fills_from_sys", WITH_PREFETCHES },
	{ "l1_data_cache_fills_", WITH_PREFETCHES },
	{ "ANY_DATA_CACHE_FILLS", WITH_PREFETCHES },
	{ "ls_dc_accesses" },
	{ "ls_dispatch" },
	{ "ls_dmnd_" },
	{ "ls_hw_pf_" },
	{ "ls_l1_d_tlb_" },
	{ "ls_mab_" },
	{ "ls_not_halted_" },
	{ "ls_pref_" },
	{ "ls_refills_" },
	{ "ls_sw_pf_" },
	{ "l2_cache_accesses_from_" },
	{ "l2_cache_hits_from_" },
	{ "l2_cache_misses_from_" },
	{ "l2_cache_req_stat" },
	{ "l2_pf_hit_l2" },
	{ "l2_pf_miss_l2" },
	{ "l2_request_g1" },
	{ "l2_request_g2" },
	{ "l3_lookup_state" },
	{ "bp_l1_" },
	{ "de_dis_" },
	{ "de_no_dispatch_" },
	{ "de_src_op_" },
	{ "ex_ret_" },
	{ "fp_ret_" },
	{ "ic_tag_hit_miss" },
	{ "op_cache_hit_miss" },
	{ "amd_df/" },
	{ "amd_l3/" },
	{ "amd64_" },
	{ "ACTUAL_CPU_CLOCK" },
	{ "CPU_CLOCKS_UNHALTED" },
	{ "CYCLES_NOT_IN_HALT" },
	{ "DATA_CACHE_REFILLS" },
	{ "DEMAND_DATA_CACHE_FILLS" },
	{ "RETIRED_INSTRUCTIONS" },
};

/* The row of the sign in the name of @count, or -1. */
static int sign_in(const struct pmc_count *count)
{
	const char *name = count->name ?: pmc_after(count->event, "cpu/") ?: count->event;

	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (pmc_name_skip(name, signs[i].start))
			return (int)i;
	return -1;
}

static bool has_sign(const struct pmc_record *record)
{
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (sign_in(count) >= 0)
			return true;
	return pmc_record_vendor(record) == PMC_FROM_AMD;
}

static bool has_role(const struct pmc_record *record, enum pmc_role role, enum pmc_mode mode)
{
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (count->role == role && count->mode == mode &&
		    pmc_usable(pmc_count_total(count).status))
			return true;
	return false;
}

static const struct pmc_count *find_addend(const struct pmc_record *record, const char *event,
					   const char *umask, enum pmc_mode mode)
{
	pmc_for_each(const struct pmc_count, count, record->counts)
		if (count->mode == mode && pmc_name_is(count->name ?: count->event, event, umask) &&
		    pmc_usable(pmc_count_total(count).status))
			return count;
	return NULL;
}

/* Unlike a sum over places, this is not measured where one of its terms is not. */
static void add_term(struct pmc_value *sum, uint64_t count, enum pmc_status status)
{
	sum->status = MAX(sum->status, status);
	if (pmc_usable(status) &&
	    (__builtin_add_overflow(sum->count, count, &sum->count) || sum->count > INT64_MAX))
		sum->status = PMC_NOT_MEASURED;
}

static struct pmc_value sum_at(const struct pmc_count *const *addends, struct pmc_where where)
{
	struct pmc_value sum = { 0 };

	for (; *addends; addends++) {
		struct pmc_value one = pmc_series_get(&(*addends)->values, where);

		add_term(&sum, one.count, one.status);
	}
	return sum;
}

static void add_values(struct pmc_record *record, struct pmc_count *count,
		       const struct pmc_count *const *addends, struct pmc_value rest)
{
	const struct pmc_pass_values *first = addends[0]->values.passes->pdata[0];

	for (guint i = 0; i < first->parts->len; i++) {
		struct pmc_part part = g_array_index(first->parts, struct pmc_part_value, i).part;
		struct pmc_where where = { .part = part };
		struct pmc_value sum = sum_at(addends, (struct pmc_where){ PMC_ALL, 0, part });

		if (pmc_usable(sum.status) && sum.count <= rest.count &&
		    !pmc_record_add(record, count, where, sum.count, sum.status))
			rest.count -= sum.count;
	}
	pmc_record_add(record, count, pmc_at(0, 0, PMC_ALL), rest.count, rest.status);
}

static void add_intervals(struct pmc_count *count, const struct pmc_count *const *addends)
{
	for (guint i = 0; i < addends[0]->intervals->len; i++) {
		const struct pmc_interval *row = pmc_count_interval(addends[0], i);
		struct pmc_value sum = { 0 };

		for (const struct pmc_count *const *one = addends; *one; one++) {
			const struct pmc_interval *own =
				i < (*one)->intervals->len ? pmc_count_interval(*one, i) : NULL;

			if (!own || own->time != row->time ||
			    pmc_part_compare(&own->part, &row->part))
				return;
			add_term(&sum, own->count, own->status);
		}
		pmc_record_add_interval(count, (struct pmc_where){ .part = row->part }, row->time,
					sum.count, sum.status);
	}
}

/* Appends a count for the role of @row, if the record lacks one but has all that it is made of. */
static void add_sum(struct pmc_record *record, const struct pmc_role_sum *row, enum pmc_mode mode)
{
	const struct pmc_count *addends[PMC_MOST_ADDENDS + 1] = { 0 };
	g_autoptr(GString) text = g_string_new(NULL);
	struct pmc_count *count;
	struct pmc_value total;

	for (size_t i = 0; i < PMC_MOST_ADDENDS && row->umasks[i]; i++) {
		addends[i] = find_addend(record, row->event, row->umasks[i], mode);
		if (!addends[i])
			return;
		g_string_append_printf(text, "%s%s", i ? " + " : "", addends[i]->event);
	}
	total = sum_at(addends, PMC_OVERALL);
	if (!addends[0] || !pmc_usable(total.status) || has_role(record, row->role, mode))
		return;
	count = pmc_record_add_count(record,
				     pmc_record_textf(record, "%s%s%.1s", pmc_role_id(row->role),
						      mode ? ":" : "",
						      mode ? pmc_mode_name(mode) : ""),
				     NULL);
	count->role = row->role;
	count->mode = mode;
	count->note = pmc_record_text(record, text->str);
	/* Its error is at most the sum of theirs, and not known unless all are. */
	for (size_t i = 0; addends[i]; i++)
		count->spread += (addends[i]->spread			    ?:
					  pmc_count_total(addends[i]).count ? NAN :
									      0) *
				 (double)pmc_count_total(addends[i]).count / (double)total.count;
	count->spread = isnan(count->spread) ? 0 : count->spread;
	add_values(record, count, addends, total);
	add_intervals(count, addends);
}

static void read_as_amd(struct pmc_record *record, const struct pmc_machine *machine)
{
	if (machine)
		record->machine.model = pmc_record_text(record, machine->types[0].table);
	if (pmc_record_vendor(record) != PMC_FROM_AMD)
		record->machine.cpu = PMC_SOME_ZEN;
	pmc_for_each(struct pmc_count, count, record->counts) {
		int sign = sign_in(count);

		/* perf's names for them are L2's events here. */
		if (count->role == PMC_ROLE_LLC_REFERENCES || count->role == PMC_ROLE_LLC_MISSES)
			count->role = PMC_ROLE_NONE;
		if (count->note == pmc_generic_meaning(count->event, false))
			count->note = sign >= 0 ? signs[sign].note :
						  pmc_generic_meaning(count->event, true);
	}
	if (record->n_runs > 1 || record->n_passes > 1)
		return;
	for (const struct pmc_role_sum *row = pmc_role_sums; row->role; row++)
		for (enum pmc_mode mode = PMC_MODE_ALL; mode <= PMC_MODE_KERNEL; mode++)
			add_sum(record, row, mode);
}

void pmc_amd_names_complete(GPtrArray *records, const struct pmc_machine *machine)
{
	bool given = machine && pmc_is_zen(&machine->types[0]), amd = false, intel = false;

	pmc_for_each(const struct pmc_record, record, records) {
		amd |= !record->saved && has_sign(record);
		intel |= pmc_record_vendor(record) == PMC_FROM_INTEL;
	}
	/* A run with no sign of its own goes with the others, unless those are of both vendors. */
	pmc_for_each(struct pmc_record, record, records)
		if (!record->saved && pmc_record_vendor(record) != PMC_FROM_INTEL &&
		    (given || (amd && (!intel || has_sign(record)))))
			read_as_amd(record, given ? machine : NULL);
}
