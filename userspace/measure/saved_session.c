// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What "start" leaves with the module, to tell a later "read" or "stop" what the counters mean. */
#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "measure/saved_session.h"
#include "measure/turns.h"

#define DESCRIPTION_VERSION 1
/* That of a session with turns, whose counts an older pmcctl would take for whole ones. */
#define VERSION_WITH_TURNS 2
#define NO_COUNTER (-1)

/* Counters are numbered through all programs, PMC_MAX_COUNTERS to each. */
static int counter_of(const struct pmc_layout *layout, const struct pmc_count *count)
{
	for (int i = 0; i < PMC_MAX_CORE_TYPES * PMC_MAX_COUNTERS; i++) {
		if (layout->counts[i / PMC_MAX_COUNTERS][i % PMC_MAX_COUNTERS] == count)
			return i;
	}
	return NO_COUNTER;
}

/* Names the same file from any directory. It is escaped, as a name need not be UTF-8. */
static json_t *describe_file(const char *path)
{
	g_autofree char *directory = g_get_current_dir();
	g_auto(GStrv) parts = g_strsplit(directory, "%", -1);
	g_autofree char *literal = g_strjoinv("%%", parts);
	g_autofree char *whole = NULL;
	g_autofree char *escaped = NULL;

	whole = *path == '/' || !strcmp(path, "-") ? g_strdup(path) :
						     g_build_filename(literal, path, NULL);
	escaped = g_strescape(whole, NULL);
	return pmc_json_text(escaped);
}

/* For each turn after the first, the counter of each count. */
static json_t *describe_turns(const struct pmc_record *record, const struct pmc_layout *layouts,
			      size_t n_turns)
{
	json_t *turns = json_array();

	for (size_t turn = 1; turn < n_turns; turn++) {
		json_t *counters = json_array();

		pmc_for_each(const struct pmc_count, count, record->counts)
			json_array_append_new(counters,
					      json_integer(counter_of(&layouts[turn], count)));
		json_array_append_new(turns, counters);
	}
	return turns;
}

static char *describe(const struct pmc_record *record, const struct pmc_layout *layout,
		      size_t n_turns, const char *calls, const char *folded)
{
	json_t *counts = json_array(), *cores = json_array(), *masks = json_array();
	const struct pmc_record_machine *machine = &record->machine;
	g_autoptr(json_t) description = NULL;

	pmc_for_each(const struct pmc_count, count, record->counts)
		json_array_append_new(counts, json_pack("[ooooosii]", pmc_json_text(count->event),
							pmc_json_text(count->core_type),
							pmc_json_text(count->name),
							pmc_json_text(count->encoding),
							pmc_json_text(count->note),
							pmc_role_id(count->role), count->mode,
							counter_of(layout, count)));
	for (int cpu = 0; (guint)cpu < machine->holders[PMC_PART_CORE]->len; cpu++)
		json_array_append_new(cores,
				      json_integer(pmc_record_holder(record, PMC_PART_CORE, cpu)));
	for (size_t i = 0; i < PMC_MAX_CORE_TYPES; i++)
		json_array_append_new(masks, json_integer(layout->prefetch_masks[i]));
	description =
		json_pack("{si,so,so,s[ooo],s[bb],so,so,so,so,so,sb}", "version",
			  n_turns > 1 ? VERSION_WITH_TURNS : DESCRIPTION_VERSION, "invocation",
			  pmc_json_text(record->invocation), "target",
			  pmc_json_text(record->target), "cpu", pmc_json_text(machine->cpu),
			  pmc_json_text(machine->model), pmc_json_text(machine->microcode),
			  "switches", machine->smt == PMC_YES, machine->emulated == PMC_YES,
			  "counts", counts, "warnings", pmc_json_texts(record->warnings->lines),
			  "cores", cores, "prefetch_masks", masks, "remarks",
			  pmc_json_texts(record->remarks->lines), "hypervisor", layout->hypervisor);
	if (n_turns > 1)
		pmc_json_set(description, "turns", describe_turns(record, layout, n_turns));
	if (record->formulas)
		json_object_set(description, "formulas", record->formulas);
	if (calls)
		pmc_json_set(description, "calls_file", describe_file(calls));
	if (folded)
		pmc_json_set(description, "folded_file", describe_file(folded));
	return json_dumps(description, JSON_COMPACT);
}

int pmc_saved_session_detach(struct pmc_measurement *m, const char *calls, const char *folded,
			     struct pmc_error *error)
{
	g_autofree char *text = describe(m->record, m->layouts, m->pmu.n_turns, calls, folded);
	struct pmc_note request = { m->pmu.session.id, (uintptr_t)text, strlen(text) };
	struct pmc_failure none = { 0 };

	if (request.size > PMC_MAX_NOTE)
		return pmc_fail(error, -E2BIG,
				"the command line is too long to keep with the session");
	if (ioctl(m->pmu.device.fd, PMC_IOCTL_DETACH, &request))
		return pmc_explain_refusal(&m->pmu.device, -errno, &none, NULL, error);
	m->pmu.session.id = 0;
	return 0;
}

static const char *text_of(struct pmc_record *record, const json_t *value)
{
	return pmc_record_text(record, json_string_value(value));
}

static bool place_count(struct pmc_layout *layout, struct pmc_count *count, json_int_t counter)
{
	struct pmc_count **place;

	if (counter < 0 || counter >= (json_int_t)PMC_MAX_CORE_TYPES * PMC_MAX_COUNTERS)
		return counter == NO_COUNTER;
	place = &layout->counts[counter / PMC_MAX_COUNTERS][counter % PMC_MAX_COUNTERS];
	if (*place)
		return false;
	*place = count;
	return true;
}

/* Appends the layouts of the later turns. */
static bool read_turns(struct pmc_record *record, GArray *layouts, const json_t *turns)
{
	if (json_array_size(turns) >= PMC_MAX_PROGRAMS)
		return false;
	for (size_t turn = 0; turn < json_array_size(turns); turn++) {
		struct pmc_layout layout = g_array_index(layouts, struct pmc_layout, 0);

		memset(layout.counts, 0, sizeof(layout.counts));
		pmc_for_each(struct pmc_count, count, record->counts) {
			const json_t *counter =
				json_array_get(json_array_get(turns, turn), count->index);

			if (!json_is_integer(counter) ||
			    !place_count(&layout, count, json_integer_value(counter)))
				return false;
		}
		g_array_append_val(layouts, layout);
	}
	return true;
}

static bool read_count(struct pmc_record *record, struct pmc_layout *layout, json_t *row)
{
	json_t *core_type, *name, *encoding, *note;
	struct pmc_count *count;
	const char *event, *role;
	json_int_t mode, counter;

	if (json_unpack(row, "[soooosII]", &event, &core_type, &name, &encoding, &note, &role,
			&mode, &counter) ||
	    mode < PMC_MODE_ALL || mode > PMC_MODE_KERNEL)
		return false;
	count = pmc_record_add_count(record, event, json_string_value(core_type));
	count->name = text_of(record, name);
	count->encoding = text_of(record, encoding);
	count->note = text_of(record, note);
	count->role = pmc_role_from_id(role);
	count->mode = (enum pmc_mode)mode;
	return place_count(layout, count, counter);
}

/* Another user may have written it. */
static bool read_description(struct pmc_record *record, struct pmc_layout *layout,
			     json_t *description)
{
	json_t *invocation, *target, *cpu, *model, *microcode;
	json_t *counts, *warnings, *cores, *masks, *item;
	struct pmc_record_machine *machine = &record->machine;
	int smt, emulated;
	json_int_t version;
	size_t i;

	if (json_unpack(description, "{sI,so,so,s[ooo],s[bb],so,so,so,so}", "version", &version,
			"invocation", &invocation, "target", &target, "cpu", &cpu, &model,
			&microcode, "switches", &smt, &emulated, "counts", &counts, "warnings",
			&warnings, "cores", &cores, "prefetch_masks", &masks) ||
	    (version != DESCRIPTION_VERSION && version != VERSION_WITH_TURNS) ||
	    !json_array_size(counts))
		return false;
	record->invocation = text_of(record, invocation);
	record->target = text_of(record, target);
	machine->cpu = text_of(record, cpu);
	machine->model = text_of(record, model);
	machine->microcode = text_of(record, microcode);
	machine->smt = smt ? PMC_YES : PMC_NO;
	for (i = 0; i < PMC_MAX_CORE_TYPES; i++)
		layout->prefetch_masks[i] = (uint32_t)json_integer_value(json_array_get(masks, i));
	machine->emulated = emulated ? PMC_YES : PMC_NO;
	json_array_foreach(counts, i, item) {
		if (!read_count(record, layout, item))
			return false;
	}
	json_array_foreach(warnings, i, item) {
		if (!json_is_string(item))
			return false;
		pmc_record_warn(record, "%s", json_string_value(item));
	}
	/* An older pmcctl writes neither of these. */
	layout->hypervisor = json_is_true(json_object_get(description, "hypervisor"));
	json_array_foreach(json_object_get(description, "remarks"), i, item) {
		if (!json_is_string(item))
			return false;
		pmc_record_remark(record, "%s", json_string_value(item));
	}
	json_array_foreach(cores, i, item) {
		json_int_t core = json_integer_value(item);

		if (i >= PMC_RECORD_MAX_CPUS || core >= PMC_RECORD_MAX_CPUS ||
		    (core >= 0 && pmc_record_set_holder(record, PMC_PART_CORE, (int)i, (int)core)))
			return false;
	}
	record->formulas = json_incref(json_object_get(description, "formulas"));
	return !pmc_asked_link(record, &(struct pmc_error){ 0 });
}

static char *read_file(const json_t *description, const char *key)
{
	const char *escaped = json_string_value(json_object_get(description, key));

	return escaped ? g_strcompress(escaped) : NULL;
}

static void read_files(struct pmc_saved_session *saved, const json_t *description, bool own)
{
	/* Another user's note must not choose what we overwrite. */
	if (!own) {
		saved->files_withheld =
			json_is_string(json_object_get(description, "calls_file")) ||
			json_is_string(json_object_get(description, "folded_file"));
		return;
	}
	saved->calls = read_file(description, "calls_file");
	saved->folded = read_file(description, "folded_file");
}

/* Rebuilds the record, without values, and the layout of each turn. */
static int load(struct pmc_saved_session *saved, GArray *layouts, struct pmc_device *device,
		const struct pmc_session_info *session, struct pmc_error *error)
{
	struct pmc_record *record = saved->record;
	g_autofree char *text = g_malloc((size_t)session->note_size + 1);
	struct pmc_note request = { session->id, (uintptr_t)text, session->note_size };
	g_autoptr(json_t) description = NULL;

	if (ioctl(device->fd, PMC_IOCTL_NOTE, &request))
		return pmc_fail(error, -EIO, "cannot read the session: %s", strerror(errno));
	description = json_loadb(text, request.size, 0, NULL);
	pmc_describe_host(record, NULL);
	record->started = (int64_t)(session->started_ns / 1000000000);
	g_array_set_size(layouts, 1);
	if (description &&
	    read_description(record, (struct pmc_layout *)layouts->data, description) &&
	    read_turns(record, layouts, json_object_get(description, "turns"))) {
		read_files(saved, description, session->uid == geteuid());
		return 0;
	}
	pmc_error_set(error, "the session does not say what it counts in a way this pmcctl knows");
	pmc_error_fix(error, "read it with the program that started it");
	return -EPROTO;
}

struct pmc_saved_session pmc_saved_session_peek(struct pmc_device *device,
						const struct pmc_session_info *session)
{
	struct pmc_saved_session saved = { pmc_record_new() };
	g_autoptr(GArray) layouts = g_array_new(false, true, sizeof(struct pmc_layout));
	struct pmc_error error;

	if (load(&saved, layouts, device, session, &error))
		pmc_saved_session_clear(&saved);
	return saved;
}

void pmc_saved_session_clear(struct pmc_saved_session *saved)
{
	pmc_record_free(saved->record);
	g_free(saved->calls);
	g_free(saved->folded);
	*saved = (struct pmc_saved_session){ 0 };
}

int pmc_saved_session_read(struct pmc_record **record, struct pmc_device *device,
			   const struct pmc_session_info *session, bool reset,
			   struct pmc_error *error)
{
	struct pmc_reading reading = { 0 };
	g_autoptr(GArray) layouts = g_array_new(false, true, sizeof(struct pmc_layout));
	struct pmc_saved_session saved = { pmc_record_new() };
	struct pmc_collection collection = { saved.record, NULL, &reading,
					     pmc_known_owners_new(saved.record) };
	int err = load(&saved, layouts, device, session, error) ?:
			  pmc_device_read(device, session->id, reset, &reading, error);

	if (!err) {
		collection.layout = (struct pmc_layout *)layouts->data;
		collection.n_turns = layouts->len;
		err = pmc_collect_reading(&collection, error);
		if (err && reset)
			g_strlcat(error->cause, PMC_RESET_ANYWAY, sizeof(error->cause));
	}
	pmc_known_owners_free(collection.owners);
	pmc_reading_free(&reading);
	*record = g_steal_pointer(&saved.record);
	pmc_saved_session_clear(&saved);
	return err;
}
