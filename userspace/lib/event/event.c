// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Lists of events: commas, groups and files. */
#include "lib/event/event.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/intel/model.h"
#include "lib/event/resolve.h"
#include "lib/core/selector.h"
#include "lib/common/text.h"

#define SPACE " \t\r\n"
#define MAX_FILE_SIZE (1 << 20)

struct parser {
	struct pmc_event_list *list;
	const struct pmc_machine *machine;
	struct pmc_error *error;
};

static bool is_chosen(const struct pmc_spec *spec, const struct pmc_core_type *type)
{
	return !spec->core_type || !strcmp(spec->core_type, pmc_core_perf_name(type));
}

/* Says where an event that some core types have is missing, or means something else. */
static int compare_types(struct parser *parser, const struct pmc_spec *spec,
			 const struct pmc_event *event)
{
	const struct pmc_machine *machine = parser->machine;
	const struct pmc_encoding *first = NULL;
	int err = 0;

	for (size_t i = 0; !err && i < machine->type_count; i++) {
		const struct pmc_encoding *encoding = &event->on[i];
		const char *label = pmc_core_label(&machine->types[i]);

		if (encoding->absence)
			err = pmc_notes_add(&parser->list->notes, "%s is not measured on %s: %s",
					    spec->text, label, encoding->absence);
		else if (!encoding->present && is_chosen(spec, &machine->types[i]))
			err = pmc_notes_add(&parser->list->notes,
					    "%s is not measured on %s, which has no such event",
					    spec->text, label);
		else if (encoding->present && !first)
			first = encoding;
		else if (encoding->present && first->role != encoding->role)
			err = pmc_notes_add(
				&parser->list->warnings,
				"%s is not one event on every core type: it is %s on %s, but %s on %s",
				spec->text, first->name[0] ? first->name : "unlisted",
				pmc_core_label(&machine->types[first - event->on]),
				encoding->name[0] ? encoding->name : "unlisted", label);
	}
	return err;
}

static int resolve_types(struct parser *parser, const struct pmc_spec *spec,
			 struct pmc_event *event)
{
	const struct pmc_machine *machine = parser->machine;
	bool chosen = false, accepted = false, explained = false;

	for (size_t i = 0; i < machine->type_count; i++) {
		struct pmc_error why;
		int err;

		event->on[i].fixed = -1;
		if (!is_chosen(spec, &machine->types[i]))
			continue;
		chosen = true;
		err = pmc_resolve(&event->on[i], spec, machine, &machine->types[i], parser->list,
				  &why);
		accepted |= !err || event->on[i].absence;
		if (parser->error &&
		    (err == -EINVAL || err == -EBADMSG || (err == -ENOENT && !explained)))
			*parser->error = why;
		explained |= err == -ENOENT;
		if (err && err != -ENOENT && err != -ESRCH)
			return err;
	}
	if (accepted)
		return compare_types(parser, spec, event);
	if (!chosen)
		return pmc_spec_refuse(spec, parser->error, "this machine has no cores of type %s",
				       spec->core_type);
	if (!explained)
		pmc_suggest(spec, machine, parser->error);
	return -ENOENT;
}

static int append(struct pmc_event_list *list, struct pmc_event *event, const char *text,
		  const char *label)
{
	struct pmc_event *events = reallocarray(list->events, list->count + 1, sizeof(*events));

	if (!events)
		return -ENOMEM;
	list->events = events;
	event->text = strdup(text);
	event->label = *label ? strdup(label) : NULL;
	events[list->count++] = *event;
	return event->text && (event->label || !*label) ? 0 : -ENOMEM;
}

static int add_software(struct parser *parser, struct pmc_software_event *event)
{
	struct pmc_event_list *list = parser->list;

	for (size_t i = 0; i < list->n_software; i++)
		if (!strcmp(list->software[i].text, event->text))
			return 0;
	if (list->n_software == PMC_MAX_SOFTWARE_EVENTS)
		return pmc_fail(parser->error, -EINVAL, "there are more than %d software events",
				PMC_MAX_SOFTWARE_EVENTS);
	event->place = list->count;
	list->software[list->n_software++] = *event;
	list->timed |= event->kind->config == PMC_BY_MODULE;
	return 0;
}

/* -ENOENT if the text is well formed, but no core type has the event. */
static int add_event(struct parser *parser, const char *text, const char *label, unsigned int group)
{
	struct pmc_event_list *list = parser->list;
	struct pmc_event event = { .group = group, .for_metric = list->for_metrics };
	struct pmc_software_event software;
	struct pmc_spec spec;
	int err;

	if (list->takes_software && pmc_software_parse(&software, text))
		return add_software(parser, &software);
	if (list->count == PMC_MAX_LISTED_EVENTS)
		return pmc_fail(parser->error, -EINVAL, "there are more than %d events",
				PMC_MAX_LISTED_EVENTS);
	err = pmc_spec_parse(&spec, text, pmc_is_zen(parser->machine->types), parser->error) ?:
		      resolve_types(parser, &spec, &event);
	if (err)
		return err;
	event.user = pmc_spec_rings(&spec) & PMC_SEL_USER;
	event.kernel = pmc_spec_rings(&spec) & PMC_SEL_KERNEL;
	if (spec.sampling)
		err = pmc_notes_add(
			&list->notes,
			"%s: p (precision) and periods are for sampling, and have no effect when counting",
			text);
	if (!err && spec.rings_in_selector)
		err = pmc_notes_add(&list->notes, "%s counts %s mode only, as its selector says",
				    text, event.user ? "user" : "kernel");
	return err ?: append(list, &event, text, label ?: spec.label);
}

/* The length of the text up to a separator that is outside slashes and quotes. */
static size_t word_length(const char *text)
{
	bool slashes = false;
	char quote = 0;
	size_t i;

	for (i = 0; text[i] && (quote || slashes || !strchr(",{}" SPACE, text[i])); i++) {
		if (quote && text[i] == quote)
			quote = 0;
		else if (!quote && (text[i] == '\'' || text[i] == '"'))
			quote = text[i];
		else if (!quote && text[i] == '/')
			slashes = !slashes;
	}
	return i;
}

/* Adjacent terms are one event, until a key comes again. */
static size_t event_length(const char *text)
{
	size_t length = word_length(text);
	uint32_t keys = pmc_spec_key(text);

	while (keys && text[length] == ',') {
		const char *next = text + length + 1 + strspn(text + length + 1, " ");
		uint32_t key = pmc_spec_key(next);

		if (!key || keys & key)
			break;
		keys |= key;
		length = (size_t)(next - text) + word_length(next);
	}
	return length;
}

static int refuse_list(struct parser *parser, const char *text, const char *why)
{
	pmc_error_set(parser->error, "the list of events '%.*s' %s", (int)strcspn(text, "\r\n"),
		      text, why);
	pmc_error_fix(parser->error, "write it like l1_hit,l1_miss or {l1_hit,l1_miss}:u,cycles");
	return -EINVAL;
}

/* Steps over what divides two events. False if a comma has nothing after it. */
static bool skip_separator(const char **next)
{
	*next += strspn(*next, SPACE);
	if (**next != ',')
		return true;
	*next += 1 + strspn(*next + 1, SPACE);
	return **next && **next != '}';
}

/* One event from @next, followed by the @suffix_length characters of its group's modifiers. */
static int take_event(struct parser *parser, const char *whole, const char **next,
		      const char *suffix, int suffix_length, unsigned int group)
{
	size_t length = event_length(*next);
	char text[PMC_SPEC_MAX + 1];

	if (!length)
		return refuse_list(parser, whole,
				   **next == ',' ? "has an empty event" : "has a misplaced brace");
	/* Text that is cut short here is still too long for the parser of one event. */
	snprintf(text, sizeof(text), "%.*s%.*s", (int)length, *next, suffix_length, suffix);
	*next += length;
	return add_event(parser, text, NULL, group);
}

static int take_group(struct parser *parser, const char *whole, const char **next)
{
	const char *start = *next + 1 + strspn(*next + 1, SPACE), *end = start;
	unsigned int group = ++parser->list->groups;
	int suffix_length;

	while (*end && *end != '}')
		end += word_length(end) ?: 1;
	if (!*end)
		return refuse_list(parser, whole, "lacks a closing brace");
	if (end == start)
		return refuse_list(parser, whole, "has an empty group");
	suffix_length = end[1] == ':' ? (int)word_length(end + 1) : 0;
	while (start < end) {
		int err = take_event(parser, whole, &start, end + 1, suffix_length, group);

		if (err)
			return err;
		if (!skip_separator(&start))
			return refuse_list(parser, whole, "has an empty event");
	}
	*next = end + 1 + suffix_length;
	return 0;
}

static int parse_list(struct parser *parser, const char *text)
{
	const char *next = text + strspn(text, SPACE);

	if (!*next)
		return refuse_list(parser, text, "is empty");
	while (*next) {
		int err = *next == '{' ? take_group(parser, text, &next) :
					 take_event(parser, text, &next, "", 0, 0);

		if (err)
			return err;
		if (*next && !strchr("," SPACE, *next))
			return refuse_list(parser, text, "has a misplaced brace");
		if (!skip_separator(&next))
			return refuse_list(parser, text, "has an empty event");
	}
	return 0;
}

/* A line is a list, or nanoBench's "D1.01 LABEL", whose code on AMD has three digits. */
static int parse_line(struct parser *parser, char *line)
{
	size_t length, digits;
	char *label;

	line += strspn(line, SPACE);
	length = strcspn(line, "#");
	while (length && strchr("," SPACE, line[length - 1]))
		length--;
	line[length] = '\0';
	if (!length)
		return 0;
	label = line + strcspn(line, "," SPACE);
	digits = strspn(line, "0123456789abcdefABCDEF");
	if (digits < 2 || digits > 2U + pmc_is_zen(parser->machine->types) || line[digits] != '.' ||
	    !*label || strchr(label, ','))
		return parse_list(parser, line);
	*label++ = '\0';
	label += strspn(label, SPACE);
	return add_event(parser, line, label, 0);
}

static int parse_lines(struct parser *parser, const char *path, char *rest)
{
	size_t count = parser->list->count + parser->list->n_software;
	char *line;

	if (!strncmp(rest, "\xef\xbb\xbf", 3))
		rest += 3;
	for (unsigned int number = 1; (line = strsep(&rest, "\n")); number++) {
		int err = parse_line(parser, line);

		if (err && err != -ENOMEM && parser->error) {
			struct pmc_error inner = *parser->error;

			pmc_error_set(parser->error, "%s:%u: %s", path, number, inner.cause);
			pmc_error_fix(parser->error, "%s", inner.fix);
		}
		if (err)
			return err == -ENOENT ? -EINVAL : err;
	}
	if (parser->list->count + parser->list->n_software == count)
		return pmc_fail(parser->error, -EINVAL, "%s lists no events", path);
	return 0;
}

static int parse_file(struct parser *parser, const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = file ? malloc(MAX_FILE_SIZE + 1) : NULL;
	size_t size = text ? fread(text, 1, MAX_FILE_SIZE + 1, file) : 0;
	int err;

	if (!text || ferror(file)) {
		err = -errno;
		pmc_error_set(parser->error, "cannot read events from '%s': %s", path,
			      strerror(-err));
	} else if (size > MAX_FILE_SIZE || memchr(text, '\0', size)) {
		err = pmc_fail(parser->error, -EINVAL, "%s is not plain text of at most 1 MiB",
			       path);
	} else {
		text[size] = '\0';
		err = parse_lines(parser, path, text);
	}
	if (file)
		fclose(file);
	free(text);
	return err;
}

void pmc_events_truncate(struct pmc_event_list *list, size_t count)
{
	for (; list->count > count; list->count--) {
		free(list->events[list->count - 1].text);
		free(list->events[list->count - 1].label);
	}
}

static int undo_on_failure(struct parser *parser, const struct pmc_event_list *before, int err)
{
	if (err == -ENOMEM)
		pmc_error_set(parser->error, "out of memory");
	if (err) {
		pmc_events_truncate(parser->list, before->count);
		pmc_notes_truncate(&parser->list->notes, before->notes.count);
		pmc_notes_truncate(&parser->list->warnings, before->warnings.count);
		parser->list->groups = before->groups;
		parser->list->n_software = before->n_software;
		parser->list->timed = before->timed;
	}
	return err;
}

int pmc_events_parse(struct pmc_event_list *list, const struct pmc_machine *machine,
		     const char *text, struct pmc_error *error)
{
	struct parser parser = { list, machine, error };
	struct pmc_event_list before = *list;
	int err;

	if (*text == '@')
		return undo_on_failure(&parser, &before, parse_file(&parser, text + 1));
	err = parse_list(&parser, text);
	return undo_on_failure(&parser, &before, err == -ENOENT ? -EINVAL : err);
}

int pmc_events_add_role(struct pmc_event_list *list, const struct pmc_machine *machine,
			enum pmc_role role, const char *rings, struct pmc_error *error)
{
	struct parser parser = { list, machine, error };
	struct pmc_event_list before = *list;
	char text[64];

	rings = rings ?: "";
	snprintf(text, sizeof(text), "%s%s%s", pmc_role_id(role), *rings ? ":" : "", rings);
	return undo_on_failure(&parser, &before, add_event(&parser, text, NULL, 0)) ?:
		       (int)before.count;
}

int pmc_events_wish(struct pmc_event_list *list, const struct pmc_event_set *set)
{
	struct pmc_event_set *wishes =
		reallocarray(list->wishes, list->wish_count + 1, sizeof(*set));
	size_t i = list->wish_count;

	if (!wishes)
		return -ENOMEM;
	for (; i && wishes[i - 1].count < set->count; i--)
		wishes[i] = wishes[i - 1];
	wishes[i] = *set;
	list->wishes = wishes;
	list->wish_count++;
	return 0;
}

void pmc_events_free(struct pmc_event_list *list)
{
	pmc_events_truncate(list, 0);
	free(list->events);
	free(list->wishes);
	pmc_notes_free(&list->notes);
	pmc_notes_free(&list->warnings);
	*list = (struct pmc_event_list){};
}
