// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Adding a reading's calling paths to a record, and their self counts to its regions. */
#include "measure/details.h"
#include "record/path.h"

/* One of the module's paths. One on which no call has ended is left out, and so has no @region. */
struct node {
	const struct pmc_path_counts *counts;
	struct pmc_record_region *region;
	const struct pmc_region_info *info;
	struct node *parent;
	uint64_t ended, listed_children;
	/* By program. */
	struct pmc_inner_calls children[PMC_MAX_CORE_TYPES], descendants[PMC_MAX_CORE_TYPES];
};

static enum pmc_region_kind kind_of_calls(const struct node *node)
{
	return node->info->kind == PMC_REGION_RDPMC ? PMC_REGION_USER : node->info->kind;
}

static void read_node(const struct pmc_collection *c, struct node *node,
		      const struct pmc_path_counts *counts)
{
	node->counts = counts;
	for (size_t program = 0; program < PMC_MAX_CORE_TYPES; program++)
		node->ended += counts->ended[program];
	if (!node->ended || counts->region >= c->reading->head.regions.length)
		return;
	node->info = &c->reading->regions[counts->region];
	if (!(node->info->kind & PMC_REGION_EMPTY))
		node->region = pmc_collected_region(c, node->info);
}

static void add_inner_calls(struct node *around, size_t program, enum pmc_region_kind kind,
			    uint64_t calls)
{
	if (around)
		around->children[program].calls[kind] += calls;
	for (; around; around = around->parent)
		around->descendants[program].calls[kind] += calls;
}

static uint64_t calls_under(const struct node *node, size_t program)
{
	return node->counts->ended[program] + node->counts->passed[program];
}

/* Those of interrupts, and the kernel's inside a program's, are on paths of their own. */
static void add_unlisted_children(struct node *node, bool has_probes)
{
	size_t usual = 0;

	for (size_t program = 0; program < PMC_MAX_CORE_TYPES; program++) {
		if (node->counts->ended[program] > node->counts->ended[usual])
			usual = program;
	}
	if (node->counts->children > node->listed_children)
		add_inner_calls(node, usual, has_probes ? PMC_REGION_PROBE : PMC_REGION_KERNEL,
				node->counts->children - node->listed_children);
}

static void link_nodes(struct node *nodes, size_t length)
{
	bool has_probes = false;

	for (struct node *node = nodes; node < nodes + length; node++) {
		uint32_t parent = node->counts->parent;

		while (node->region && parent && !nodes[parent - 1].region)
			parent = nodes[parent - 1].counts->parent;
		node->parent = node->region && parent ? &nodes[parent - 1] : NULL;
		has_probes |= node->region && node->info->kind == PMC_REGION_PROBE;
	}
	for (struct node *node = nodes; node < nodes + length; node++) {
		if (!node->parent)
			continue;
		node->parent->listed_children += node->ended;
		for (size_t program = 0; program < PMC_MAX_CORE_TYPES; program++)
			add_inner_calls(node->parent, program, kind_of_calls(node),
					node->counts->ended[program]);
	}
	for (struct node *node = nodes; node < nodes + length; node++) {
		if (node->region)
			add_unlisted_children(node, has_probes);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than PMC_MAX_DEPTH. */
static struct pmc_path *path_of(struct pmc_record *record, const struct node *node)
{
	if (!node)
		return NULL;
	return pmc_record_get_path(record, path_of(record, node->parent), node->region->source,
				   node->region->name);
}

/* Those inside a call that has not ended are listed too, but their cost is in no count yet. */
static struct pmc_inner_calls in_ended_calls(const struct node *node, struct pmc_inner_calls inner)
{
	uint64_t listed = node->listed_children, ended = node->counts->children;

	for (size_t kind = 0; listed > ended && kind < PMC_CALL_KINDS; kind++)
		inner.calls[kind] = (uint64_t)((long double)inner.calls[kind] * ended / listed);
	return inner;
}

static int add_count(const struct pmc_collection *c, const struct node *node,
		     struct pmc_record_region *path, size_t program, size_t slot)
{
	const struct pmc_count *count = pmc_count_in_calls(c, program, slot);
	const struct pmc_path_count *counted =
		&node->counts->counts[c->reading->details->first_counts[program] + slot];
	struct pmc_where where = pmc_at(c->run, c->pass, PMC_ALL);
	struct pmc_value self, value = {
		.count = counted->sum,
		.status = pmc_status_in_region(c, node->info),
		.calls = count == c->time ? node->counts->ended[program] :
					    calls_under(node, program),
		/* A thread's two sums may be read a call apart. */
		.self = counted->sum - MIN(counted->inner, counted->sum),
		.has_self = true,
	};
	struct pmc_inner_calls descendants = in_ended_calls(node, node->descendants[program]);
	struct pmc_inner_calls children = in_ended_calls(node, node->children[program]);
	int err;

	pmc_overheads_apply(c->overheads, node->info->kind, program, slot, &descendants, &value);
	pmc_overheads_apply_to_self(c->overheads, node->info->kind, program, slot, &children,
				    &value);
	err = pmc_record_add_in_region(c->record, path, count, where, &value);
	if (err || node->info->flags & PMC_REGION_UNPLACED)
		return err;
	self = (struct pmc_value){
		.status = value.status,
		.self = value.self,
		.self_overhead = value.self_overhead,
		.has_self = true,
		.inner_overhead_unknown = value.inner_overhead_unknown,
	};
	return pmc_record_add_in_region(c->record, node->region, count, where, &self);
}

static int add_node(const struct pmc_collection *c, const struct node *node)
{
	struct pmc_record_region *path = &path_of(c->record, node)->region;
	int err = pmc_record_add_calls(c->record, path, pmc_at(c->run, c->pass, PMC_ALL),
				       node->ended, 0, 0);

	if (node->listed_children > node->counts->children)
		pmc_record_warn(
			c->record,
			"a call of %s had not ended, so the calls under it add up to more than its own total has of them",
			node->region->name);
	for (size_t program = 0; program < PMC_MAX_CORE_TYPES; program++) {
		for (size_t slot = 0;
		     !err && calls_under(node, program) && pmc_count_in_calls(c, program, slot);
		     slot++)
			err = add_count(c, node, path, program, slot);
	}
	return err;
}

int pmc_collect_paths(const struct pmc_collection *c)
{
	const struct pmc_reading *reading = c->reading;
	size_t size = sizeof(struct pmc_path_counts) +
		      reading->details->width * sizeof(struct pmc_path_count);
	size_t length = reading->paths.size / size;
	g_autofree struct node *nodes = g_new0(struct node, length);
	int err = 0;

	for (size_t i = 0; i < length; i++)
		read_node(c, &nodes[i], (const void *)(reading->paths.bytes + i * size));
	link_nodes(nodes, length);
	for (size_t i = 0; !err && i < length; i++) {
		if (nodes[i].region)
			err = add_node(c, &nodes[i]);
	}
	for (size_t i = 0; i < reading->head.regions.length; i++) {
		const struct pmc_region_info *info = &reading->regions[i];

		if (info->flags & PMC_REGION_UNPLACED && !(info->kind & PMC_REGION_EMPTY))
			pmc_record_warn(
				c->record,
				"%s has no self counts, and is partly in those of the regions around it: calls were over %d deep, outlasted the call around them, or need a higher --max-paths or --max-calls",
				info->name, PMC_MAX_DEPTH);
	}
	return err;
}
