// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which core a CPU has, and what that core's PMU looks like. */
#include "lib/intel/model.h"

#include <string.h>

#include "lib/common/text.h"

/*
 * Counters are from CPUID dumps (InstLatx64), prefetcher bits from the SDM's tables of MSR 0x1a4
 * and github.com/intel/optimization-zone. The cores of a hybrid are in the order
 * of its types.
 */
const struct pmc_model pmc_models[] = {
	{ NHM_EP, "nehalemep", "nhm", 3, 0xf, 0x7, 0xf },
	{ NHM_EX, "nehalemex", "nhm_ex", 3, 0xf, 0x7, 0xf },
	{ WSM_SP, "westmereep-sp", "wsm", 3, 0xf, 0x7, 0xf },
	{ WSM_DP, "westmereep-dp", "wsm_dp", 3, 0xf, 0x7, 0xf },
	{ WSM_EX, "westmereex", "wsm_dp", 3, 0xf, 0x7, 0xf },
	{ SNB, "sandybridge", "snb", 3, 0xf, 0x7, 0xf },
	{ JKT, "jaketown", "snb_ep", 3, 0xf, 0x7, 0xf },
	{ IVB, "ivybridge", "ivb", 3, 0xf, 0x7, 0xf },
	{ IVT, "ivytown", "ivb_ep", 3, 0xf, 0x7, 0xf },
	{ HSW, "haswell", "hsw", 3, 0xf, 0x7, 0xf },
	{ HSX, "haswellx", "hsw_ep", 3, 0xf, 0x7, 0xf },
	{ BDW, "broadwell", "bdw", 3, 0xf, 0x7, 0xf },
	{ BDX, "broadwellx", "bdw_ep", 3, 0xf, 0x7, 0xf },
	{ BDE, "broadwellde", "bdw_ep", 3, 0xf, 0x7, 0xf },
	{ SKL, "skylake", "skl", 4, 0xf, 0x7, 0xf },
	{ SKX, "skylakex", "skx", 4, 0xf, 0x7, 0xf },
	{ CLX, "cascadelakex", "clx", 4, 0xf, 0x7, 0xf },
	{ ICL, "icelake", "icl", 5, 0xff, 0xf, 0xf },
	{ ICX, "icelakex", "icx", 5, 0xff, 0xf, 0xf },
	{ RKL, "rocketlake", "icl", 5, 0xff, 0xf, 0xf },
	{ TGL, "tigerlake", "icl", 5, 0xff, 0xf, 0xf },
	{ SPR, "sapphirerapids", "spr", 5, 0xff, 0xf, 0x2f },
	{ EMR, "emeraldrapids", "spr", 5, 0xff, 0xf, 0x2f },
	{ GNR, "graniterapids", "gnr", 5, 0xff, 0xf, 0xef },
	{ ADL_P, "alderlake_goldencove", "adl_glc", 5, 0xff, 0xf, 0x2f },
	{ ADL_E, "alderlake_gracemont", "adl_grt", 5, 0x3f, 0x7, 0x2d },
	{ MTL_P, "meteorlake_redwoodcove", NULL, 5, 0xff, 0xf, 0xef },
	{ MTL_E, "meteorlake_crestmont", NULL, 5, 0xff, 0x7, 0x1ff },
	{ LNL_P, "lunarlake_lioncove", NULL, 6, 0x3ff, 0xf, 0xef },
	{ LNL_E, "lunarlake_skymont", NULL, 6, 0xff, 0x77, 0x1ff },
	{ ARL_P, "arrowlake_lioncove", NULL, 5, 0x3ff, 0xf, 0xef },
	{ ARL_E, "arrowlake_skymont", NULL, 5, 0xff, 0x77, 0x1ff },
	{ ARL_LP, "arrowlake_crestmont", NULL, 5, 0xff, 0x7, 0x1ff },
	{ PTL_P, "pantherlake_cougarcove", NULL, 6, 0x3ff, 0xf, 0xef },
	{ PTL_E, "pantherlake_darkmont", NULL, 6, 0xff, 0x77, 0x1ff },
	{ NVL_P, "novalake_coyotecove", NULL, 6, 0xff, 0xf, 0 },
	{ NVL_E, "novalake_arcticwolf", NULL, 6, 0xff, 0x77, 0 },
	{ SLM, "silvermont", "slm", 3, 0x3, 0x7, 0 },
	{ GLM, "goldmont", "glm", 4, 0xf, 0x7, 0x5 },
	{ GLP, "goldmontplus", NULL, 4, 0xf, 0x7, 0x5 },
	{ SNR, "snowridgex", "tmt", 5, 0xf, 0x7, 0 },
	{ EHL, "elkhartlake", "tmt", 5, 0xf, 0x7, 0 },
	{ SRF, "sierraforest", NULL, 5, 0xff, 0x7, 0x1ff },
	{ GRR, "grandridge", NULL, 5, 0xff, 0x7, 0x1ff },
	{ CWF, "clearwaterforest", NULL, 6, 0xff, 0x77, 0x1ff },
};

const size_t pmc_model_count = PMC_COUNT_OF(pmc_models);

/*
 * Bits 6 and 7 stop the LLC page and array-of-pointers prefetchers (CoreFreq, intel_reg.h). That
 * every P-core from Redwood Cove on has both is not documented.
 */
#define DOUBTFUL_PREFETCHERS 0xc0ULL

/*
 * From perfmon's mapfile.csv, but for Bartlett Lake (0xd7), which has only Raptor Cove (Linux,
 * asm/intel-family.h). The first row that matches counts.
 */
static const struct identity {
	uint64_t core;
	unsigned char family, models[6];
	uint32_t id; /* CPUID 0x1a EAX; 0 where the model has one kind of core */
	unsigned int first_stepping;
} identities[] = { { NHM_EP, 6, { 0x1a, 0x1e, 0x1f } },
		   { NHM_EX, 6, { 0x2e } },
		   { WSM_SP, 6, { 0x25 } },
		   { WSM_DP, 6, { 0x2c } },
		   { WSM_EX, 6, { 0x2f } },
		   { SNB, 6, { 0x2a } },
		   { JKT, 6, { 0x2d } },
		   { IVB, 6, { 0x3a } },
		   { IVT, 6, { 0x3e } },
		   { HSW, 6, { 0x3c, 0x45, 0x46 } },
		   { HSX, 6, { 0x3f } },
		   { BDW, 6, { 0x3d, 0x47 } },
		   { BDX, 6, { 0x4f } },
		   { BDE, 6, { 0x56 } },
		   { SKL, 6, { 0x4e, 0x5e, 0x8e, 0x9e, 0xa5, 0xa6 } },
		   { CLX, 6, { 0x55 }, 0, 5 },
		   { SKX, 6, { 0x55 } },
		   { ICL, 6, { 0x7e, 0x7d } },
		   { ICX, 6, { 0x6a, 0x6c } },
		   { RKL, 6, { 0xa7 } },
		   { TGL, 6, { 0x8c, 0x8d } },
		   { SPR, 6, { 0x8f } },
		   { EMR, 6, { 0xcf } },
		   { GNR, 6, { 0xad, 0xae } },
		   { ADL_P, 6, { 0x97, 0x9a, 0xb7, 0xba, 0xbf }, PMC_P_CORE(1) },
		   { ADL_E, 6, { 0x97, 0x9a, 0xb7, 0xba, 0xbf }, PMC_E_CORE(1) },
		   { ADL_P, 6, { 0xd7 } },
		   { ADL_E, 6, { 0xbe } },
		   { MTL_P, 6, { 0xaa, 0xac, 0xb5 }, PMC_P_CORE(2) },
		   { MTL_E, 6, { 0xaa, 0xac, 0xb5 }, PMC_E_CORE(2) },
		   { LNL_P, 6, { 0xbd }, PMC_P_CORE(3) },
		   { LNL_E, 6, { 0xbd }, PMC_E_CORE(3) },
		   { ARL_P, 6, { 0xc5, 0xc6 }, PMC_P_CORE(3) },
		   { ARL_E, 6, { 0xc5, 0xc6 }, PMC_E_CORE(3) },
		   { ARL_LP, 6, { 0xc5 }, PMC_E_CORE(2) },
		   { PTL_P, 6, { 0xcc, 0xd5, 0xe5 }, PMC_P_CORE(4) },
		   { PTL_E, 6, { 0xcc, 0xd5, 0xe5 }, PMC_E_CORE(4) },
		   { NVL_P, 18, { 0x01, 0x03 }, PMC_P_CORE(5) },
		   { NVL_E, 18, { 0x01, 0x03 }, PMC_E_CORE(5) },
		   { SLM, 6, { 0x37, 0x4a, 0x4c, 0x4d, 0x5a } },
		   { GLM, 6, { 0x5c, 0x5f } },
		   { GLP, 6, { 0x7a } },
		   { SNR, 6, { 0x86 } },
		   { EHL, 6, { 0x96, 0x9c } },
		   { SRF, 6, { 0xaf } },
		   { GRR, 6, { 0xb6 } },
		   { CWF, 6, { 0xdd } },
		   {} };

static bool is_machine(const struct identity *row, const struct pmc_machine *machine)
{
	return row->family == machine->family && machine->model &&
	       memchr(row->models, (int)machine->model, sizeof(row->models)) &&
	       machine->stepping >= row->first_stepping;
}

const struct pmc_model *pmc_model_find(const struct pmc_machine *machine, uint32_t id)
{
	for (const struct identity *row = identities; row->core; row++) {
		if (!is_machine(row, machine) || (row->id && row->id != id))
			continue;
		for (size_t i = 0; i < pmc_model_count; i++)
			if (pmc_models[i].core == row->core)
				return &pmc_models[i];
	}
	return NULL;
}

static const char *type_name(const struct pmc_model *model, uint32_t id)
{
	if (model && model->core == ARL_LP)
		return "lowpower";
	if (id >> 24 == PMC_P_CORE(0) >> 24)
		return "core";
	return id >> 24 == PMC_E_CORE(0) >> 24 ? "atom" : "other";
}

const char *pmc_model_type_name(const struct pmc_machine *machine, uint32_t id)
{
	return type_name(pmc_model_find(machine, id), id);
}

uint32_t pmc_model_type_id(const struct pmc_machine *machine, const char *name)
{
	for (const struct identity *row = identities; row->core; row++) {
		if (row->id && is_machine(row, machine) &&
		    !strcmp(name, pmc_model_type_name(machine, row->id)))
			return row->id;
	}
	return 0;
}

static const struct identity *first_identity(const struct pmc_model *model)
{
	const struct identity *row = identities;

	while (row->core != model->core)
		row++;
	return row;
}

void pmc_model_apply(struct pmc_core_type *type, const struct pmc_model *model)
{
	const struct identity *row = model ? first_identity(model) : NULL;

	type->signature = (struct pmc_signature){};
	if (row)
		type->signature =
			(struct pmc_signature){ row->family, row->models[0], row->first_stepping,
						row->id ? type_name(model, row->id) : NULL };
	type->model = model;
	type->table = model ? model->table : NULL;
	type->prefetch_mask = model ? model->prefetch_mask : 0;
	type->prefetch_core_mask = type->prefetch_mask;
	if (pmc_core_bit(type) & P_CORES)
		type->prefetch_core_mask &= ~DOUBTFUL_PREFETCHERS;
}
