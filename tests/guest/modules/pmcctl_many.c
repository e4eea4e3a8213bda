// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Functions to probe, from pmc_many_1000() to pmc_many_2099(). A write to the parameter calls each. */
#include <linux/module.h>

#define LIST(...) __VA_ARGS__
#define TEN(x, n) \
	LIST(x(n##0) x(n##1) x(n##2) x(n##3) x(n##4) x(n##5) x(n##6) x(n##7) x(n##8) x(n##9))
#define FIFTY(x, a, b, c, d, e) LIST(TEN(x, a) TEN(x, b) TEN(x, c) TEN(x, d) TEN(x, e))
#define HUNDRED(x, n) \
	LIST(FIFTY(x, n##0, n##1, n##2, n##3, n##4) FIFTY(x, n##5, n##6, n##7, n##8, n##9))
#define ALL(x)                                                                                   \
	LIST(HUNDRED(x, 10) HUNDRED(x, 11) HUNDRED(x, 12) HUNDRED(x, 13) HUNDRED(x, 14) HUNDRED( \
		x, 15) HUNDRED(x, 16) HUNDRED(x, 17) HUNDRED(x, 18) HUNDRED(x, 19) HUNDRED(x, 20))

#define DEFINE(n) LIST(static __attribute__((__noipa__)) int pmc_many_##n(void) { return n; })
#define CALL(n) LIST(+pmc_many_##n())

ALL(DEFINE);

static int call_all(const char *text, const struct kernel_param *parameter)
{
	return (ALL(CALL)) ? 0 : -EIO;
}

module_param_call(call, call_all, NULL, NULL, 0200);

MODULE_DESCRIPTION("Many functions, for pmcctl's tests");
MODULE_LICENSE("Dual MIT/GPL");
