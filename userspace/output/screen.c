// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The screen, through ncurses. That is loaded only here, since "stop" would count its relocations. */
#define NCURSES_NOMACROS
#include <curses.h>
#include <dlfcn.h>
#include <glib.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "output/message.h"
#include "output/screen.h"

#define CALL(name) ((typeof(name) *)dlsym(library, #name))

static void *library;
static WINDOW *window;
static typeof(endwin) *restore;

void pmc_screen_close(void)
{
	if (window)
		restore();
	window = NULL;
}

/* The handler is then reset, so the signal has its usual effect. */
static void on_fatal_signal(int number)
{
	pmc_screen_close();
	raise(number);
}

/* Those that ask a measurement to end are blocked by then, and ncurses sees to Ctrl-Z. */
static void close_at_any_end(void)
{
	static const int fatal[] = { SIGABRT, SIGALRM, SIGBUS,	SIGFPE,	 SIGILL,
				     SIGSEGV, SIGTRAP, SIGUSR1, SIGUSR2, SIGXCPU };
	const struct sigaction action = { .sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND };

	for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
		sigaction(fatal[i], &action, NULL);
	atexit(pmc_screen_close);
}

bool pmc_screen_open(void)
{
	if (!isatty(STDOUT_FILENO))
		return false;
	library = dlopen("libncursesw.so.6", RTLD_LAZY);
	if (!library) {
		pmc_note("a live view needs ncurses: %s", dlerror());
		return false;
	}
	setlocale(LC_CTYPE, "");
	if (!CALL(newterm)(NULL, stdout, stdin))
		return false;
	restore = CALL(endwin);
	window = CALL(newwin)(0, 0, 0, 0);
	if (!((char *(*)(const char *))dlsym(library, "tigetstr"))("cup")) {
		pmc_screen_close();
		return false;
	}
	close_at_any_end();
	CALL(cbreak)();
	CALL(noecho)();
	CALL(curs_set)(0);
	CALL(keypad)(window, true);
	CALL(nodelay)(window, true);
	return true;
}

int pmc_screen_lines(void)
{
	return CALL(getmaxy)(window);
}

/* What wraps is wiped by the next line. */
void pmc_screen_show(const char *text)
{
	g_auto(GStrv) rows = g_strsplit(text, "\n", -1);

	CALL(werase)(window);
	for (int y = 0; rows[y] && CALL(wmove)(window, y, 0) == OK; y++) {
		CALL(wclrtobot)(window);
		CALL(waddstr)(window, rows[y]);
	}
	CALL(wrefresh)(window);
}

int pmc_screen_key(void)
{
	int key = isatty(STDIN_FILENO) ? CALL(wgetch)(window) : ERR;

	if (key == KEY_LEFT || key == KEY_RIGHT)
		return key == KEY_LEFT ? '<' : '>';
	return key == ERR ? 0 : key;
}
