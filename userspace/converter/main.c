// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * convert-events FROM TO: writes into TO the tables of the cores in FROM/mapfile.csv. In
 * Linux that file names a folder for each CPU; in github.com/intel/perfmon, a file for each core.
 */
#include <err.h>
#include <stdio.h>

#include "converter/converter.h"
#include "lib/tables/format.h"

#define INTEL "GenuineIntel-"
#define AMD "AuthenticAMD-"
#define AMD_FOLDER "amd" /* starts the name of each, which --cpu leaves out */

enum {
	MAP_PATTERN,
	MAP_VERSION,
	MAP_PATH,
	MAP_KIND,
	MAP_ROLE = 6
};

/* What perf, Linux's files and perfmon's map call each type of core. */
static const struct role {
	const char *name, *unit, *role;
} roles[] = {
	{ "", "cpu", "" },
	{ "core", "cpu_core", "Core" },
	{ "atom", "cpu_atom", "Atom" },
	{ "lowpower", "cpu_lowpower", "LowPower_Atom" },
};

struct converter {
	const char *from, *to;
	GString *index;
	bool amd; /* of the row that is being read */
	bool listed[256][256]; /* by family and model, AMD's that have a row in the index */
	GHashTable *cores; /* those that are written, by name */
};

static void write_table(const struct converter *converter, const char *name, const char *suffix,
			GString *rows)
{
	g_autofree char *file = g_strconcat(name, suffix, NULL);
	g_autofree char *path = g_build_filename(converter->to, file, NULL);
	g_autofree char *text =
		g_strdup_printf(PMC_TABLES_HEADING "%s", file,
				pmc_tables_checksum(rows->str, rows->len), rows->str);
	GError *error = NULL;

	if (!g_file_set_contents(path, text, -1, &error))
		errx(1, "%s", error->message);
	g_string_free(rows, true);
}

/* Appends the events and metrics in the file at @path. */
static void read_json(json_t *entries, const char *path)
{
	json_error_t error;
	json_t *root = json_load_file(path, 0, &error);

	if (!root)
		errx(1, "%s:%d: %s", path, MAX(error.line, 0), error.text);
	if (json_array_extend(entries, json_object_get(root, "Events") ?: root))
		errx(1, "%s has no list of events or metrics", path);
	json_decref(root);
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static void read_folder(json_t *entries, const char *folder)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	GError *error = NULL;
	g_autoptr(GDir) dir = g_dir_open(folder, 0, &error);
	const char *name;

	if (!dir)
		errx(1, "%s", error->message);
	while ((name = g_dir_read_name(dir)))
		if (g_str_has_suffix(name, ".json") && !g_str_has_prefix(name, "uncore") &&
		    strcmp(name, "metricgroups.json"))
			g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
	g_ptr_array_sort(paths, compare_paths);
	for (size_t i = 0; i < paths->len; i++)
		read_json(entries, paths->pdata[i]);
}

/* Writes the tables of the @entries that are for @unit, or for no unit in particular. */
static struct pmc_source_core *add_core(struct converter *converter, const char *name,
					const json_t *entries, const char *unit)
{
	struct pmc_source_core *core = g_new0(struct pmc_source_core, 1);
	json_t *entry;
	size_t i;

	*core = (struct pmc_source_core){ g_strdup(name), json_array(), json_array(),
					  converter->amd };
	json_array_foreach(entries, i, entry) {
		if (json_object_get(entry, "Unit") && strcmp(pmc_source_text(entry, "Unit"), unit))
			continue;
		if (*pmc_source_text(entry, "MetricName"))
			json_array_append(core->metrics, entry);
		else if (*pmc_source_text(entry, "EventName"))
			json_array_append(core->events, entry);
	}
	if (json_array_size(core->events)) {
		write_table(converter, name, PMC_TABLES_EVENTS, pmc_convert_events(core));
		write_table(converter, name, PMC_TABLES_METRICS, pmc_convert_metrics(core));
	}
	json_decref(core->events);
	json_decref(core->metrics);
	g_hash_table_insert(converter->cores, core->name, core);
	return core;
}

/*
 * A row for each model that @pattern matches, with or without a stepping, as perf matches it. The
 * last pattern of each of AMD's families is for the models that are left.
 */
static void add_to_index(struct converter *converter, const char *pattern,
			 const struct pmc_source_core *core, const struct role *role)
{
	g_autofree char *whole = g_strdup_printf("^(%s)(-[0-9A-F])?$", pattern);
	g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_OPTIMIZE | G_REGEX_RAW, 0, NULL);
	const char *vendor = converter->amd ? AMD : INTEL;
	unsigned int family = g_ascii_strtoull(pattern + strlen(vendor), NULL, 10) & 0xff;
	size_t before = converter->index->len;

	for (unsigned int model = 0; regex && model <= 0xff; model++) {
		unsigned int steppings = 0;
		char text[64];

		for (unsigned int stepping = 0; stepping <= 0xf; stepping++) {
			snprintf(text, sizeof(text), "%s%u-%X-%X", vendor, family, model, stepping);
			steppings |= (unsigned int)g_regex_match(regex, text, 0, NULL) << stepping;
		}
		if (!steppings || converter->listed[family][model])
			continue;
		converter->listed[family][model] = converter->amd;
		g_string_append_printf(converter->index, "%s\t%s\t%x\t%x\t%x\t%x\t%x\n", core->name,
				       role->name, family, model, steppings, core->general,
				       core->fixed);
	}
	if (converter->index->len == before)
		errx(1, "mapfile.csv: '%s' matches no CPU", pattern);
}

static void add_linux_row(struct converter *converter, char **cells)
{
	g_autofree char *folder = g_build_filename(converter->from, cells[MAP_PATH], NULL);
	g_autofree char *cpu = g_path_get_basename(folder);
	json_t *entries = json_array();
	size_t before = converter->index->len;

	read_folder(entries, folder);
	for (const struct role *role = roles; role < roles + G_N_ELEMENTS(roles); role++) {
		g_autofree char *name = g_strconcat(
			cpu + (g_str_has_prefix(cpu, AMD_FOLDER) ? strlen(AMD_FOLDER) : 0),
			*role->name ? "_" : "", role->name, NULL);
		const struct pmc_source_core *core = g_hash_table_lookup(converter->cores, name);

		core = core ?: add_core(converter, name, entries, role->unit);
		if (core->general)
			add_to_index(converter, cells[MAP_PATTERN], core, role);
		/* Events without a unit are those of a CPU with one type of core. */
		if (core->general && role == roles)
			break;
	}
	if (converter->index->len == before)
		errx(1, "%s has no events", folder);
	json_decref(entries);
}

static struct pmc_source_core *add_perfmon_core(struct converter *converter, const char *name,
						const char *path)
{
	g_autofree char *folder = g_path_get_dirname(path);
	/* The only ones in perf's language. */
	g_autofree char *metrics =
		g_strdup_printf("%s/../metrics/perf/%s_metrics_perf.json", folder, name);
	json_t *entries = json_array();
	struct pmc_source_core *core;

	read_json(entries, path);
	if (g_file_test(metrics, G_FILE_TEST_EXISTS))
		read_json(entries, metrics);
	core = add_core(converter, name, entries, "cpu");
	if (!core->general)
		errx(1, "%s has no events", path);
	json_decref(entries);
	return core;
}

static void add_perfmon_row(struct converter *converter, char **cells)
{
	g_autofree char *path = g_build_filename(converter->from, cells[MAP_PATH], NULL);
	g_autofree char *file = g_path_get_basename(path);
	g_autofree char *name = g_ascii_strdown(file, -1);
	const char *wanted = g_strv_length(cells) > MAP_ROLE ? cells[MAP_ROLE] : "";
	const struct role *role = roles;
	const struct pmc_source_core *core;

	*(g_strrstr(name, "_core") ?: strrchr(name, '.')) = '\0';
	while (strcmp(role->role, wanted))
		if (++role == roles + G_N_ELEMENTS(roles))
			errx(1, "mapfile.csv: '%s' is no known type of core", wanted);
	core = g_hash_table_lookup(converter->cores, name);
	add_to_index(converter, cells[MAP_PATTERN], core ?: add_perfmon_core(converter, name, path),
		     role);
}

static void add_row(struct converter *converter, char *line)
{
	g_auto(GStrv) cells = g_strsplit(g_strstrip(line), ",", -1);

	converter->amd = g_str_has_prefix(line, AMD);
	if (!converter->amd && !g_str_has_prefix(line, INTEL))
		return;
	if (g_strv_length(cells) <= MAP_KIND)
		errx(1, "mapfile.csv: the row '%s' is too short", line);
	if (strcmp(cells[MAP_KIND], "core") && strcmp(cells[MAP_KIND], "hybridcore"))
		return;
	if (g_str_has_suffix(cells[MAP_PATH], ".json"))
		add_perfmon_row(converter, cells);
	else
		add_linux_row(converter, cells);
}

int main(int argc, char **argv)
{
	struct converter converter;
	g_autofree char *map = NULL;
	g_autofree char *text = NULL;
	g_auto(GStrv) lines = NULL;
	GError *error = NULL;

	if (argc != 3)
		errx(2, "give the folder of mapfile.csv, and one for the tables");
	converter = (struct converter){ argv[1], argv[2], g_string_new(NULL),
					.cores = g_hash_table_new_full(g_str_hash, g_str_equal,
								       g_free, g_free) };
	map = g_build_filename(converter.from, "mapfile.csv", NULL);
	if (!g_file_get_contents(map, &text, NULL, &error))
		errx(1, "%s", error->message);
	lines = g_strsplit(text, "\n", -1);
	for (char **line = lines; *line; line++)
		add_row(&converter, *line);
	if (!converter.index->len)
		errx(1, "%s lists no core of Intel or AMD", map);
	write_table(&converter, PMC_TABLES_INDEX, "", converter.index);
	g_hash_table_unref(converter.cores);
	return 0;
}
