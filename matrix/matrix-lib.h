/// Include `matrix/matrix-lib.h`. Everything on this page runs on the host, in float or double.
///
/// ```cpp
/// #include "matrix/matrix-lib.h"
///
/// // Five cycles of a cosine have all their energy in bin 5.
/// Vector<float> frame(400);
/// for (int i = 0; i < 400; ++i) frame(i) = std::cos(M_2PI * 5 * i / 400);
/// RealFft(&frame, true);
/// KALDI_ASSERT(ApproxEqual(frame(2 * 5), 200.0F));
///
/// // L-BFGS finds the point that is nearest to a target.
/// Vector<double> target(3);
/// target.Set(7);
/// OptimizeLbfgs<double> lbfgs(Vector<double>(3), LbfgsOptions());
/// for (int call = 0; call < 100 && lbfgs.RecentStepLength() > 1e-9; ++call) {
///   Vector<double> gradient(lbfgs.GetProposedValue());
///   gradient.AddVec(-1, target);
///   lbfgs.DoStep(VecVec(gradient, gradient) / 2, gradient);
/// }
/// KALDI_ASSERT(lbfgs.GetValue().ApproxEqual(target));
/// ```
#pragma once

#include "base/kaldi-common.h"
#include "matrix/compressed-matrix.h"
#include "matrix/htk-io.h"
#include "matrix/kaldi-matrix.h"
#include "matrix/kaldi-vector.h"
#include "matrix/matrix-functions.h"
#include "matrix/numpy-array.h"
#include "matrix/optimization.h"
#include "matrix/sp-matrix.h"
#include "matrix/sparse-matrix.h"
#include "matrix/srfft.h"
#include "matrix/tp-matrix.h"
