// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* From the owners that each CPU saw to a record's. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "measure/owners.h"
#include "measure/targets.h"

struct pmc_known_owners {
	struct pmc_record *record;
	uint64_t since_ns;
	GHashTable *parts; /* 1 + the id of a part, by any text that stands for its owner */
	GHashTable *cgroups; /* paths, by id */
	struct pmc_part *of_rows; /* for each owner of the reading */
};

/* The rows of one task, from all CPUs. */
struct task {
	const struct pmc_owner_counts **rows;
	size_t n_rows;
	const struct pmc_owner_counts *latest; /* the one with its last name */
};

struct pmc_known_owners *pmc_known_owners_new(struct pmc_record *record)
{
	struct pmc_known_owners *known = g_new0(struct pmc_known_owners, 1);

	known->record = record;
	known->parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	known->cgroups = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
	return known;
}

void pmc_known_owners_free(struct pmc_known_owners *known)
{
	g_hash_table_unref(known->parts);
	g_hash_table_unref(known->cgroups);
	g_free(known->of_rows);
	g_free(known);
}

void pmc_known_owners_repeat(struct pmc_known_owners *known, int64_t since_ns)
{
	known->since_ns = (uint64_t)since_ns;
}

void pmc_known_owners_list_cgroups(struct pmc_known_owners *known)
{
	pmc_cgroups_list(known->cgroups);
}

static struct pmc_part find_or_add(struct pmc_known_owners *known, const char *key,
				   struct pmc_owner owner)
{
	int found = GPOINTER_TO_INT(g_hash_table_lookup(known->parts, key));
	struct pmc_part part = { PMC_PART_OWNER, found - 1 };

	if (!found) {
		part = pmc_record_add_owner(known->record, owner);
		g_hash_table_insert(known->parts, g_strdup(key), GINT_TO_POINTER(part.id + 1));
	}
	return part;
}

/* The first letter keeps the kinds of keys apart. */
static struct pmc_part by_name(struct pmc_known_owners *known, struct pmc_owner owner)
{
	g_autofree char *key = g_strdup_printf("n%d %" PRIu64 " %s", owner.kind,
					       owner.name ? 0 : owner.id, owner.name ?: "");

	return find_or_add(known, key, owner);
}

struct pmc_part pmc_known_owner(struct pmc_known_owners *known, uint32_t owner)
{
	static const enum pmc_owner_kind kinds[] = {
		[PMC_OWNER_OTHER] = PMC_OWNER_IS_OTHER,
		[PMC_OWNER_TARGET] = PMC_OWNER_IS_TARGET,
		[PMC_OWNER_INTERRUPTS] = PMC_OWNER_IS_INTERRUPTS,
	};

	if (owner >= PMC_OWNER_FIRST)
		return known->of_rows[owner - PMC_OWNER_FIRST];
	return by_name(known, (struct pmc_owner){ kinds[owner] });
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* A thread that outlived its process's leader has no time of birth, but was seen at a known time. */
static uint64_t time_of(const struct pmc_owner_counts *row)
{
	return row->born_ns ?: row->named_ns;
}

static int compare_rows(const void *left, const void *right)
{
	const struct pmc_owner_counts *a = *(void *const *)left, *b = *(void *const *)right;

	return ORDER(a->id, b->id) ?: ORDER(time_of(a), time_of(b));
}

static int compare_births(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return ORDER(a->latest->born_ns, b->latest->born_ns) ?: ORDER(a->latest->id, b->latest->id);
}

/* In the order of their births. */
static GArray *find_tasks(GPtrArray *rows)
{
	GArray *tasks = g_array_new(false, false, sizeof(struct task));
	struct task *task = NULL;

	g_ptr_array_sort(rows, compare_rows);
	for (size_t i = 0; i < rows->len; i++) {
		const struct pmc_owner_counts *row = rows->pdata[i];

		if (!task || row->id != task->latest->id ||
		    (row->born_ns && row->born_ns != task->latest->born_ns)) {
			struct task new = { (const struct pmc_owner_counts **)&rows->pdata[i], 0,
					    row };

			g_array_append_val(tasks, new);
			task = &g_array_index(tasks, struct task, tasks->len - 1);
		}
		task->n_rows++;
		if (row->born_ns && row->named_ns > task->latest->named_ns)
			task->latest = row;
	}
	g_array_sort(tasks, compare_births);
	return tasks;
}

/* @namesakes counts the reading's new tasks so far. */
static struct pmc_part part_of_task(struct pmc_known_owners *known, enum pmc_owner_kind kind,
				    const struct pmc_owner_counts *row, GHashTable *namesakes)
{
	g_autofree char *name = g_strndup(row->name, sizeof(row->name));
	g_autofree char *key = g_strdup_printf("t%llu %llu", row->id, row->born_ns);
	g_autofree char *role = NULL;
	struct pmc_owner owner = { kind, row->id, row->born_ns ? name : NULL };
	struct pmc_part part;
	int place;

	if (!known->since_ns || row->born_ns < known->since_ns ||
	    g_hash_table_contains(known->parts, key))
		return find_or_add(known, key, owner);
	place = GPOINTER_TO_INT(g_hash_table_lookup(namesakes, name)) + 1;
	g_hash_table_replace(namesakes, g_strdup(name), GINT_TO_POINTER(place));
	role = g_strdup_printf("r%d %s", place, name);
	part = find_or_add(known, role, owner);
	g_hash_table_insert(known->parts, g_steal_pointer(&key), GINT_TO_POINTER(part.id + 1));
	return part;
}

static void read_tasks(struct pmc_known_owners *known, const struct pmc_reading *reading,
		       GPtrArray *rows)
{
	enum pmc_owner_kind kind =
		reading->parts->by == PMC_BY_PROCESS ? PMC_OWNER_IS_PROCESS : PMC_OWNER_IS_THREAD;
	g_autoptr(GHashTable) namesakes =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) tasks = find_tasks(rows);

	for (size_t n = 0; n < tasks->len; n++) {
		const struct task *task = &g_array_index(tasks, struct task, n);
		struct pmc_part part = part_of_task(known, kind, task->latest, namesakes);

		for (size_t i = 0; i < task->n_rows; i++)
			known->of_rows[task->rows[i] - reading->owners] = part;
	}
}

static struct pmc_part part_of_cgroup(struct pmc_known_owners *known, uint64_t id, bool *listed)
{
	const char *path = g_hash_table_lookup(known->cgroups, &id);

	if (!path && !*listed) {
		pmc_cgroups_list(known->cgroups);
		path = g_hash_table_lookup(known->cgroups, &id);
		*listed = true;
	}
	if (!path)
		pmc_record_warn(
			known->record,
			"a cgroup that has been removed, or cannot be seen from here, has only its id");
	return by_name(known, (struct pmc_owner){ PMC_OWNER_IS_CGROUP, id, path });
}

void pmc_known_owners_read(struct pmc_known_owners *known, const struct pmc_reading *reading)
{
	g_autoptr(GPtrArray) of_tasks = g_ptr_array_new();
	bool listed = false;

	known->of_rows = g_renew(struct pmc_part, known->of_rows, reading->n_owners);
	for (size_t i = 0; i < reading->n_owners; i++) {
		const struct pmc_owner_counts *row = &reading->owners[i];
		g_autofree char *name = g_strndup(row->name, sizeof(row->name));

		if (row->id == PMC_OWNER_ID_IDLE)
			known->of_rows[i] = by_name(known, (struct pmc_owner){ PMC_OWNER_IS_IDLE });
		else if (reading->parts->by == PMC_BY_COMM)
			known->of_rows[i] =
				by_name(known, (struct pmc_owner){ PMC_OWNER_IS_COMM, 0, name });
		else if (reading->parts->by == PMC_BY_CGROUP)
			known->of_rows[i] = part_of_cgroup(known, row->id, &listed);
		else
			g_ptr_array_add(of_tasks, (void *)row);
	}
	if (of_tasks->len)
		read_tasks(known, reading, of_tasks);
}
