/* A formula for each of ACUITY_RENDER_STAGES, named acuity_render_STAGE. */
#pragma once

#include "core/filters/render/formulas/adaptive.h"
#include "core/filters/render/formulas/balance.h"
#include "core/filters/render/formulas/edges.h"
#include "core/filters/render/formulas/emitters.h"
#include "core/filters/render/formulas/fireflies.h"
#include "core/filters/render/formulas/learned.h"
#include "core/filters/render/formulas/levels.h"
#include "core/filters/render/formulas/noise.h"
#include "core/filters/render/formulas/passes.h"
#include "core/filters/render/formulas/regression.h"
