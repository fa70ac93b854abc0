/// Include `cudamatrix/rbm/rbm-lib.h`. [The page on the RBM tools](docs/rbm.md) explains the
/// methods, the files, and when a run repeats. [examples/rbm-bars.cc](examples/rbm-bars.cc) trains
/// a model, scores it and inpaints with it.
///
/// ```cpp
/// #include "cudamatrix/rbm/rbm-lib.h"
///
/// Matrix<float> rows(200, 16);  // Each row is an example. Here half are on at the left.
/// rows.Range(0, 100, 0, 8).Set(1);
///
/// RbmFitOptions options;
/// options.num_hidden = 8;
/// options.num_epochs = 200;
/// const RbmFit fit = FitRbm(rows, options);
/// std::cout << fit.status.reports.back().Text() << '\n';
///
/// const Matrix<float> samples = SampleRbm(fit.model).rows;
/// std::cout << MeasureRbmLikelihood(fit.model, rows)->log_likelihood << " nats\n";
/// ```
///
/// Everything is in float, on the selected device. Each row of a matrix is one example, or one
/// state of a layer. Outputs must already have their size. Whole data sets stay in host memory.
///
/// FitRbm, SampleRbm and MeasureRbmLikelihood do the work of `rbm-train`, `rbm-sample` and
/// `rbm-loglike`. Their options have the meanings and the defaults of those tools', and the same
/// seed gives the same bits. They take and return data in its own units, and apply the model's
/// scaling themselves. A call that is given no `seed` draws a fresh one, and reports it in its
/// result. Each takes an observer, which is called in your thread and returns false to cancel.
///
/// The lower-level calls work on visible states instead: data that has been standardised, or
/// one-hot encoded, as the model expects. UnitsOfData makes those. In a categorical layer, a site
/// is one categorical variable, and has a unit for each of its states.
#pragma once

#include "cudamatrix/rbm/frame-shuffler.h"
#include "cudamatrix/rbm/kaldi-cd1.h"
#include "cudamatrix/rbm/rbm-chains.h"
#include "cudamatrix/rbm/rbm-compare.h"
#include "cudamatrix/rbm/rbm-data.h"
#include "cudamatrix/rbm/rbm-fit.h"
#include "cudamatrix/rbm/rbm-likelihood.h"
#include "cudamatrix/rbm/rbm-log-z.h"
#include "cudamatrix/rbm/rbm-sample.h"
#include "cudamatrix/rbm/rbm-scores.h"
#include "cudamatrix/rbm/rbm-trainer.h"
#include "cudamatrix/rbm/rbm-weights.h"
#include "cudamatrix/rbm/rbm.h"
