# SPDX-License-Identifier: GPL-2.0-only OR MIT
# `make events [EVENTS=DIRECTORY]`: the tables of events and metrics, where build/bin/pmcctl looks.

EVENT_TABLES := $(B)/share/pmcctl/events
CONVERTER := $(B)/obj/convert-events

# event-tables makes them only if they are missing or old.
.PHONY: events event-tables
event-tables: $(EVENT_TABLES)/index

events $(EVENT_TABLES)/index: $(CONVERTER) scripts/events
	@echo "  EVENTS  $(EVENT_TABLES)"
	@scripts/events $(CONVERTER) $(EVENT_TABLES) "$$EVENTS"

$(CONVERTER): $(call objects,converter)
	@$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed $^ $(TOOL_LIBS) -o $@
