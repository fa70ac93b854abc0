#pragma once

#include "base/kaldi-types.h"

namespace kaldi::internal::fusion {

/// What an expression is made of at each position. formulas.h has their maths.
enum class Function : uint8 {
  // Of one value.
  kCopy,
  kNegative,
  kAbs,
  kSign,
  kSqrt,
  kCbrt,
  kExp,
  kExp2,
  kExpm1,
  kLog,
  kLog2,
  kLog10,
  kLog1p,
  kSin,
  kCos,
  kTan,
  kArcSin,
  kArcCos,
  kSinh,
  kCosh,
  kTanh,
  kArcSinh,
  kArcCosh,
  kArcTanh,
  kErf,
  kErfc,
  kSigmoid,
  kSoftPlus,
  kFloor,
  kCeil,
  kRint,
  kTrunc,
  // Of two.
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kFloorDivide,
  kMod,
  kFmod,
  kPower,
  kArcTan2,
  kHypot,
  kLogAddExp,
  kMinimum,
  kMaximum,
  kCopySign,
  kNextAfter,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kEqual,
  kNotEqual,
  kAnd,
  kOr,
  // Of three.
  kWhere,
  kScaledNormal,
  kStretchedUniform,
  kSpacing,
  kRoundAtRandom,
  kCount
};

constexpr int ArityOf(Function function) {
  return function < Function::kAdd ? 1 : (function < Function::kWhere ? 2 : 3);
}

}  // namespace kaldi::internal::fusion
