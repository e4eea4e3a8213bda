// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * Errata. IDs and events are those of github.com/intel/perfmon, except where a row gives another
 * source. An effect is stated only where a public source describes it.
 */
#include "lib/intel/errata.h"

#include "lib/intel/model.h"
#include "lib/core/selector.h"
#include "lib/common/text.h"

#define ANY_UMASK (1U << 16)
#define ANY_GENERAL (1U << 17)
#define ALL(event) ((event) | ANY_UMASK)
#define ONE(event, umask) PMC_CODE(event, umask)

#define MEMORY_EVENTS { ALL(0xd0), ALL(0xd1), ALL(0xd2), ALL(0xd3) }
#define L3_EVENTS { ONE(0xd1, 0x04), ONE(0xd1, 0x20), ALL(0xd2), ONE(0xd3, 0x01) }
#define AFTER_OTHER_EVENTS "may be miscounted on a counter that last counted another event"
#define BRANCH_KINDS                                                          \
	{ ONE(0xc4, 0x00), ONE(0xc4, 0x7e), ONE(0xc4, 0x80), ONE(0xc4, 0xbf), \
	  ONE(0xc4, 0xc0), ONE(0xc4, 0xeb), ONE(0xc4, 0xf9), ONE(0xc4, 0xfb) }

const struct pmc_erratum pmc_errata[] = {
	{ SANDY, { "BJ122" }, MEMORY_EVENTS, .kind = ERRATUM_SMT_LEAK },
	{ IVY, { "BV98" }, MEMORY_EVENTS, .kind = ERRATUM_SMT_LEAK },
	{ HASWELL, { "HSD29", "HSM30" }, MEMORY_EVENTS, .kind = ERRATUM_SMT_LEAK },

	/* Linux works around these with dummy events (intel_pmu_nhm_workaround); we do not. */
	{ NEHALEM, { "AAK100", "AAP53" }, { ANY_GENERAL }, AFTER_OTHER_EVENTS },
	{ WESTMERE, { "BD53" }, { ANY_GENERAL }, AFTER_OTHER_EVENTS },
	/* pmu-tools, latego.py, which also has the workaround. */
	{ JKT,
	  { "BT241" },
	  { ONE(0xd1, 0x04), ONE(0xd1, 0x20), ALL(0xd2), ONE(0xd3, 0x01), ONE(0xd3, 0x04) },
	  "can undercount by orders of magnitude on Sandy Bridge-EP, even while identities hold; compare with read_l3_hit and read_l3_miss" },
	/* likwid, groups/haswell/FALSE_SHARE.txt, has the size. */
	{ HASWELL, { "HSD25", "HSM26" }, L3_EVENTS, "may undercount, by up to 40%" },
	{ HASWELL,
	  { "HSD74" },
	  { ONE(0xd1, 0x04), ONE(0xd1, 0x20), ONE(0xd2, 0x08), ONE(0xd3, 0x01) },
	  .kind = ERRATUM_COVERED },
	{ HASWELL, { "HSD76" }, { ONE(0xd0, 0x21), ONE(0xd1, 0x02) }, .kind = ERRATUM_L2_IDENTITY },
	{ BROADWELL,
	  { "BDM35" },
	  { ONE(0xd0, 0x21), ONE(0xd1, 0x02) },
	  .kind = ERRATUM_L2_IDENTITY },
	{ BROADWELL, { "BDM100" }, L3_EVENTS },
	{ BROADWELL, { "BDE70" }, { ONE(0xd1, 0x20), ALL(0xd3) } },
	{ SKYLAKE, { "SKL057" }, { ONE(0x2e, 0x41), ONE(0x2e, 0x4f) } },

	{ HASWELL, { "HSD11" }, { ONE(0xc0, 0x00) }, .kind = ERRATUM_SAMPLING },
	{ HASWELL, { "HSD140" }, { ONE(0xc0, 0x00), ONE(0xc0, 0x01) } },
	{ HASWELL, { "HSD140", "HSD143" }, { PMC_FIXED_CODE(0) }, .kind = ERRATUM_LISTED },
	{ HASWELL,
	  { "HSD25" },
	  { ONE(0xbc, 0x14), ONE(0xbc, 0x18), ONE(0xbc, 0x24), ONE(0xbc, 0x28) } },
	{ HASWELL, { "HSD30", "HSM31" }, { ONE(0xb1, 0x01), ONE(0xb1, 0x02) } },
	{ HASWELL, { "HSD56", "HSM57" }, { ONE(0xc1, 0x08), ONE(0xc1, 0x10) } },
	{ HASWELL, { "HSD61", "HSD62" }, { ALL(0x60) } },
	{ HASWELL, { "HSD65" }, { ONE(0xc8, 0x40), ONE(0xc9, 0x40) } },
	{ HASWELL,
	  { "HSD78", "HSM80" },
	  { ONE(0x24, 0x21), ONE(0x24, 0x27), ONE(0x24, 0x3f), ONE(0x24, 0xc1), ONE(0x24, 0xe1),
	    ONE(0x24, 0xe7), ONE(0x24, 0xff), ONE(0x60, 0x01), ONE(0xa3, 0x01), ONE(0xb0, 0x01) } },
	{ HASWELL, { "HSD135" }, { ONE(0x79, 0x02), ONE(0x9c, 0x01), ONE(0xa2, 0x01) } },
	{ HASWELL, { "HSD144" }, { ONE(0xb1, 0x01) } },
	{ HASWELL, { "HSM63" }, { ALL(0x60), ONE(0xa3, 0x01), ONE(0xa3, 0x05) } },
	{ HASWELL, { "HSM80" }, { ONE(0xa3, 0x05) } },
	{ BROADWELL, { "BDM11", "BDM55" }, { ONE(0xc0, 0x01) }, .kind = ERRATUM_SAMPLING },
	{ BROADWELL, { "BDM30" }, { ONE(0xc1, 0x08), ONE(0xc1, 0x10) } },
	{ BROADWELL, { "BDM61" }, { ONE(0xc0, 0x00) } },
	{ BROADWELL, { "BDM69" }, { ALL(0x08), ALL(0x49), ALL(0x85), ALL(0xbc) } },
	{ BROADWELL, { "BDM76" }, { ALL(0x60) } },
	{ BROADWELL, { "BDM98" }, { ALL(0xbc) } },
	{ BROADWELL, { "BDW98" }, { ONE(0xc4, 0x04), ONE(0xc4, 0x40) } },
	{ SKYLAKE, { "SKL044" }, { ALL(0xc0) } },
	{ SKYLAKE, { "SKL089" }, { ONE(0xc3, 0x02) } },
	{ SKYLAKE, { "SKL091" }, { ALL(0xc0), ALL(0xc4) } },
	{ ADL_P, { "ADL038" }, { ONE(0x20, 0x08) } },
	{ MTL_E, { "MTL012" }, { ONE(0xc4, 0x00), ONE(0xc4, 0xf9) } },
	{ MTL_E, { "MTL013" }, BRANCH_KINDS },
	{ ARL_LP, { "ARL010" }, { ONE(0xc4, 0x00), ONE(0xc4, 0xf9) } },
	{ ARL_LP, { "ARL011" }, BRANCH_KINDS },
	{ SRF, { "SRF6" }, { ONE(0xc4, 0x00), ONE(0xc4, 0xf9) } },
	{ SRF, { "SRF7" }, BRANCH_KINDS },

	{ NHM_WSM,
	  {},
	  { ONE(0xcb, 0x04) },
	  "leaves out L3 hits that needed a snoop",
	  ERRATUM_CAVEAT },
	{ SANDY | IVY | BROADWELL,
	  {},
	  { ONE(0xd1, 0x04) },
	  "leaves out L3 hits that needed a snoop (event 0xd2)",
	  ERRATUM_CAVEAT },
	{ BROADWELL,
	  {},
	  { ONE(0xd1, 0x08) },
	  "does not see 256-bit loads, which all count as hits",
	  ERRATUM_CAVEAT },
	{ GOLDMONT,
	  {},
	  { ALL(0xd0), ALL(0xd1) },
	  "is documented only for use with PEBS",
	  ERRATUM_CAVEAT },
};

const size_t pmc_errata_count = PMC_COUNT_OF(pmc_errata);

bool pmc_erratum_touches(const struct pmc_erratum *erratum, const struct pmc_core_type *type,
			 uint64_t selector, int fixed)
{
	unsigned int code = selector & (PMC_SEL_EVENT | PMC_SEL_UMASK);

	if (!(erratum->cores & pmc_core_bit(type)))
		return false;
	if (fixed >= 0)
		code = (unsigned int)PMC_FIXED_CODE(fixed);
	for (size_t i = 0; i < PMC_COUNT_OF(erratum->codes) && erratum->codes[i]; i++) {
		unsigned int listed = erratum->codes[i];

		if (listed == ANY_GENERAL && fixed < 0)
			return true;
		if (listed == code || listed == ALL(code & PMC_SEL_EVENT))
			return true;
		/* The umasks of the load events are bits, which a raw code may combine. */
		if ((listed & PMC_SEL_EVENT) == 0xd1 && (code & PMC_SEL_EVENT) == 0xd1 &&
		    listed & code & PMC_SEL_UMASK)
			return true;
	}
	return false;
}

int pmc_errata_ids(struct pmc_notes *ids, const struct pmc_core_type *type,
		   const struct pmc_encoding *encoding, bool smt)
{
	int err = 0;

	for (const struct pmc_erratum *row = pmc_errata; row < pmc_errata + pmc_errata_count;
	     row++) {
		if (!(row->cores & pmc_core_bit(type)) || (row->kind == ERRATUM_SMT_LEAK && !smt))
			continue;
		if (encoding &&
		    (!encoding->present ||
		     !pmc_erratum_touches(row, type, encoding->config, encoding->fixed)))
			continue;
		for (size_t i = 0; !err && i < PMC_COUNT_OF(row->ids) && row->ids[i]; i++)
			err = pmc_notes_add(ids, "%s", row->ids[i]);
	}
	return err;
}
