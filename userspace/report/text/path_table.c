// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The calling paths as an indented tree, for one event. */
#include <math.h>

#include "record/path.h"
#include "report/text/regions.h"

struct node {
	const struct pmc_path *path;
	struct node *parent;
	GPtrArray *children;
	struct pmc_value sum; /* over the runs */
	double selves; /* of the path and all below it, in one run */
	uint64_t gross; /* the count of @sum with its overhead */
	int depth;
	bool entered, wanted; /* it or a path below it: has calls; is of a region that is shown */
};

struct tree {
	const struct pmc_region_list *list;
	struct node *nodes, top; /* the children of @top are the roots */
	bool self_unknown; /* of some path, so that nothing is a share of all */
	guint left_out;
};

static double in_one_run(const struct node *node, uint64_t amount)
{
	return pmc_usable(node->sum.status) ? (double)amount / (node->sum.runs ?: 1) : 0;
}

static const struct pmc_record_region *region_of(const struct tree *tree,
						 const struct pmc_path *path)
{
	return pmc_record_find_region(tree->list->page->record, path->region.source,
				      path->region.name);
}

static void weigh(struct tree *tree, struct node *node, GHashTable *shown)
{
	const struct pmc_value *sum = &node->sum;
	bool called = sum->status == PMC_INVALID || (pmc_usable(sum->status) && sum->calls);

	tree->self_unknown |= sum->status == PMC_INVALID || (called && !sum->has_self);
	node->selves += sum->has_self ? in_one_run(node, sum->self) : 0;
	node->entered |= called;
	node->wanted |=
		node->entered && (!tree->list->left_out->len ||
				  g_hash_table_contains(shown, region_of(tree, node->path)));
	node->parent->selves += node->selves;
	node->parent->entered |= node->entered;
	node->parent->wanted |= node->wanted;
	if (node->wanted)
		g_ptr_array_add(node->parent->children, node);
	else
		tree->left_out += node->entered;
}

static void grow(struct tree *tree, const struct pmc_count *count)
{
	const GPtrArray *paths = tree->list->page->record->paths;
	g_autoptr(GHashTable) nodes = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);

	pmc_for_each(struct pmc_record_region, region, tree->list->shown)
		g_hash_table_add(shown, region);
	tree->nodes = g_new(struct node, paths->len);
	tree->top = (struct node){ .children = g_ptr_array_new(), .depth = -1 };
	for (guint i = 0; i < paths->len; i++) {
		struct pmc_path *path = paths->pdata[i];
		struct pmc_scope scope = pmc_region_scope(tree->list, &path->region);
		struct node *parent = g_hash_table_lookup(nodes, path->parent) ?: &tree->top;
		struct pmc_value sum = pmc_scope_sum(&scope, count, PMC_ALL);

		tree->nodes[i] = (struct node){ path,
						parent,
						g_ptr_array_new(),
						pmc_scope_net(&scope, sum),
						.gross = sum.count,
						.depth = parent->depth + 1 };
		if (region_of(tree, path) &&
		    pmc_series_sum(pmc_record_series(region_of(tree, path), count), PMC_OVERALL)
				    .status == PMC_INVALID)
			tree->nodes[i].sum.status = PMC_INVALID;
		g_hash_table_insert(nodes, path, &tree->nodes[i]);
	}
	/* Each path comes after its parent. */
	for (guint i = paths->len; i--;)
		weigh(tree, &tree->nodes[i], shown);
}

/*
 * A call that has not ended has no total yet, and goes by what its inner calls counted. So does one
 * whose markers missed less than those that were measured, so that too much has come off it.
 */
static double size_of(const struct node *node)
{
	if (!node->sum.calls)
		return node->selves;
	return fmax(in_one_run(node, node->sum.count),
		    fmin(node->selves, in_one_run(node, node->gross)));
}

static int last_first(const void *left, const void *right)
{
	const struct node *a = *(const struct node *const *)left;
	const struct node *b = *(const struct node *const *)right;

	if (size_of(a) != size_of(b))
		return size_of(a) > size_of(b) ? 1 : -1;
	return g_strcmp0(b->path->region.name, a->path->region.name) ?:
		       g_strcmp0(b->path->region.source, a->path->region.source);
}

static void add_row(struct pmc_table *table, const struct tree *tree, const struct node *node)
{
	const struct pmc_value *sum = &node->sum;
	bool shares = !tree->self_unknown && tree->top.selves > 0;
	double self = in_one_run(node, sum->self);

	pmc_table_row(table);
	pmc_table_textf(table, "path", "%*s%s", 2 * node->depth, "", node->path->region.name);
	pmc_table_text(table, "source", node->path->region.source);
	pmc_table_text(table, "calls", PMC_CALLS_TEXT(sum));
	if (shares)
		pmc_table_text(table, "whole", PMC_PERCENT_TEXT(node->selves / tree->top.selves));
	if (sum->status == PMC_INVALID || !sum->calls) {
		pmc_table_text(table, "total", sum->status == PMC_INVALID ? "invalid" : "-");
		pmc_table_text(table, "self", sum->status == PMC_INVALID ? "invalid" : "-");
		return;
	}
	pmc_table_count(table, "total", pmc_rounded(size_of(node)));
	if (sum->has_self)
		pmc_table_count(table, "self", pmc_rounded(self));
	else
		pmc_table_text(table, "self", "unknown");
	if (shares)
		pmc_table_text(table, "share", PMC_PERCENT_TEXT(self / tree->top.selves));
	if (sum->overhead_unknown && tree->list->subtract_overhead)
		pmc_table_text(table, "remark", "overhead included");
}

static void write_tree(const struct tree *tree, const struct pmc_count *count)
{
	static const struct pmc_table_column columns[] = {
		{ "path", "<path" },	    { "source", "<source" }, { "calls", ">calls" },
		{ "total", ">total" },	    { "self", ">self" },     { "share", ">share" },
		{ "whole", ">with inner" }, { "remark", "<" },	     {}
	};
	const struct pmc_page *page = tree->list->page;
	struct pmc_table *table = pmc_table_open(page->out, columns, NULL);
	g_autofree char *heading =
		g_strdup_printf("Calling paths%s: %s%s%s", tree->list->callers, count->event,
				count->core_type ? " on " : "", count->core_type ?: "");
	g_autoptr(GPtrArray) pending = g_ptr_array_new();

	pmc_write_region_heading(page, heading, tree->list->subtract_overhead);
	for (const struct node *node = &tree->top;;) {
		g_ptr_array_sort(node->children, last_first);
		g_ptr_array_extend(pending, node->children, NULL, NULL);
		if (!pending->len)
			break;
		node = g_ptr_array_remove_index(pending, pending->len - 1);
		add_row(table, tree, node);
	}
	pmc_table_close(table);
	if (tree->left_out)
		fprintf(page->out, "\n  --top left out %s path%s\n", PMC_COUNT_TEXT(tree->left_out),
			tree->left_out == 1 ? "" : "s");
}

void pmc_write_paths(const struct pmc_region_list *list)
{
	const struct pmc_record *record = list->page->record;

	/* Core types are never added up, so each has a tree. */
	pmc_for_each(const struct pmc_count, count, record->counts) {
		struct tree tree = { list };

		if (pmc_record_find_count(record, list->key.event, count->core_type) != count)
			continue;
		grow(&tree, count);
		if (tree.top.entered)
			write_tree(&tree, count);
		for (guint i = 0; i < record->paths->len; i++)
			g_ptr_array_unref(tree.nodes[i].children);
		g_ptr_array_unref(tree.top.children);
		g_free(tree.nodes);
	}
}
