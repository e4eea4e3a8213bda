// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The note in which "start" tells a later "read" or "stop" what the counters mean. */
#include <errno.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "measure/collect.h"

#define NOTE_VERSION 1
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

static void append(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value))
		pmc_need(NULL);
}

char *pmc_note_write(const struct pmc_record *record, const struct pmc_layout *layout)
{
	json_t *counts = json_array(), *warnings = json_array(), *cores = json_array();
	json_t *masks = json_array(), *remarks = json_array(), *note;
	const struct pmc_record_machine *machine = &record->machine;
	char *text;

	pmc_for_each(const struct pmc_count, count, record->counts) {
		append(counts,
		       json_pack("[ooooosii]", pmc_json_text(count->event),
				 pmc_json_text(count->core_type), pmc_json_text(count->name),
				 pmc_json_text(count->encoding), pmc_json_text(count->note),
				 pmc_role_id(count->role), count->mode, counter_of(layout, count)));
	}
	for (size_t i = 0; i < record->warnings->lines->len; i++)
		append(warnings, pmc_json_text((const char *)record->warnings->lines->pdata[i]));
	for (size_t i = 0; i < record->remarks->lines->len; i++)
		append(remarks, pmc_json_text((const char *)record->remarks->lines->pdata[i]));
	for (size_t i = 0; i < machine->cores->len; i++)
		append(cores, json_integer(g_array_index(machine->cores, int, i)));
	for (size_t i = 0; i < PMC_MAX_CORE_TYPES; i++)
		append(masks, json_integer(layout->prefetch_masks[i]));
	note = json_pack("{si,so,so,s[ooo],s[bb],so,so,so,so,so,sb}", "version", NOTE_VERSION,
			 "invocation", pmc_json_text(record->invocation), "target",
			 pmc_json_text(record->target), "cpu", pmc_json_text(machine->cpu),
			 pmc_json_text(machine->model), pmc_json_text(machine->microcode),
			 "switches", machine->smt == PMC_YES, machine->emulated == PMC_YES,
			 "counts", counts, "warnings", warnings, "cores", cores, "prefetch_masks",
			 masks, "remarks", remarks, "hypervisor", layout->hypervisor);
	text = pmc_need(json_dumps(pmc_need(note), JSON_COMPACT));
	json_decref(note);
	return text;
}

static const char *text_of(struct pmc_record *record, const json_t *value)
{
	return pmc_record_text(record, json_string_value(value));
}

static bool read_count(struct pmc_record *record, struct pmc_layout *layout, json_t *row)
{
	json_t *core_type, *name, *encoding, *note;
	struct pmc_count *count, **place;
	const char *event, *role;
	json_int_t mode, counter;

	if (json_unpack(row, "[soooosII]", &event, &core_type, &name, &encoding, &note, &role,
			&mode, &counter) ||
	    mode < PMC_MODE_ALL || mode > PMC_MODE_KERNEL || counter < NO_COUNTER ||
	    counter >= (json_int_t)PMC_MAX_CORE_TYPES * PMC_MAX_COUNTERS)
		return false;
	count = pmc_need(pmc_record_add_count(record, event, json_string_value(core_type)));
	count->name = text_of(record, name);
	count->encoding = text_of(record, encoding);
	count->note = text_of(record, note);
	count->role = pmc_role_from_id(role);
	count->mode = (enum pmc_mode)mode;
	if (counter == NO_COUNTER)
		return true;
	place = &layout->counts[counter / PMC_MAX_COUNTERS][counter % PMC_MAX_COUNTERS];
	if (*place)
		return false;
	*place = count;
	return true;
}

static bool read_note(struct pmc_record *record, struct pmc_layout *layout, json_t *note)
{
	json_t *invocation, *target, *cpu, *model, *microcode;
	json_t *counts, *warnings, *cores, *masks, *item;
	struct pmc_record_machine *machine = &record->machine;
	int smt, emulated;
	json_int_t version;
	size_t i;

	if (json_unpack(note, "{sI,so,so,s[ooo],s[bb],so,so,so,so}", "version", &version,
			"invocation", &invocation, "target", &target, "cpu", &cpu, &model,
			&microcode, "switches", &smt, &emulated, "counts", &counts, "warnings",
			&warnings, "cores", &cores, "prefetch_masks", &masks) ||
	    version != NOTE_VERSION || !json_array_size(counts))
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
	layout->hypervisor = json_is_true(json_object_get(note, "hypervisor"));
	json_array_foreach(json_object_get(note, "remarks"), i, item) {
		if (!json_is_string(item))
			return false;
		pmc_record_remark(record, "%s", json_string_value(item));
	}
	json_array_foreach(cores, i, item) {
		json_int_t core = json_integer_value(item);

		if (i >= PMC_RECORD_MAX_CPUS || core >= PMC_RECORD_MAX_CPUS ||
		    (core >= 0 && pmc_record_set_core(record, (int)i, (int)core)))
			return false;
	}
	return true;
}

int pmc_note_read(struct pmc_record **record, struct pmc_layout *layout, const char *note,
		  size_t size, struct pmc_error *error)
{
	json_t *json = json_loadb(note, size, 0, NULL);
	bool understood;

	*layout = (struct pmc_layout){ 0 };
	*record = pmc_need(pmc_record_new());
	pmc_describe_host(*record);
	understood = json && read_note(*record, layout, json);
	json_decref(json);
	if (understood)
		return 0;
	pmc_record_free(*record);
	*record = NULL;
	pmc_error_set(error, "the session does not say what it counts in a way this pmcctl knows");
	pmc_error_fix(error, "read it with the program that started it");
	return -EPROTO;
}
