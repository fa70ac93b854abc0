// Everything in util/ that programs use.
#pragma once

#include "base/kaldi-common.h"
#include "util/kaldi-holder.h"
#include "util/kaldi-io.h"
#include "util/kaldi-table.h"
#include "util/parse-options.h"
#include "util/simple-io-funcs.h"
#include "util/table-types.h"
#include "util/text-utils.h"
