#pragma once

#include "base/portable-std.h"

namespace kaldi {

#if defined(KALDI_DOUBLEPRECISION) && KALDI_DOUBLEPRECISION != 0

/// # Number types

/// The default precision: float, or double if `KALDI_DOUBLEPRECISION` is defined as nonzero.
using BaseFloat = double;
#else
using BaseFloat = float;
#endif

/// Numbers of fixed sizes.
using int8 = std::int8_t;
using int16 = std::int16_t;
using int32 = std::int32_t;
using int64 = std::int64_t;
using uint8 = std::uint8_t;
using uint16 = std::uint16_t;
using uint32 = std::uint32_t;
using uint64 = std::uint64_t;
using float32 = float;
using double64 = double;

}  // namespace kaldi

/// The integer types again, since Kaldi programs use them without the namespace.
using int8 = kaldi::int8;
using int16 = kaldi::int16;
using int32 = kaldi::int32;
using int64 = kaldi::int64;
using uint8 = kaldi::uint8;
using uint16 = kaldi::uint16;
using uint32 = kaldi::uint32;
using uint64 = kaldi::uint64;
