// The work of the soak test: one job for each part of the library.
#pragma once

#include <array>
#include <cmath>
#include <sstream>

#include "cudamatrix/assignment/assignment-lib.h"
#include "cudamatrix/cu-matrix-lib.h"
#include "cudamatrix/dot/exact-dot.h"
#include "cudamatrix/rbm/rbm-lib.h"
#include "cudamatrix/swarm/swarm-lib.h"

namespace kaldi::soak {

inline CuMatrix<float> Uniforms(int32 rows, int32 cols) {
  CuMatrix<float> values(rows, cols, kUndefined);
  CuRand<float>(/*seed=*/rows).RandUniform(&values);
  return values;
}

inline double Layer(int32 size) {
  const CuMatrix<float> input = Uniforms(8 * size, 4 * size), weights = Uniforms(size, 4 * size);
  CuMatrix<float> output(8 * size, size);
  output.AddMatMat(0.01F, input, kNoTrans, weights, kTrans, 0);
  output.LogSoftMaxPerRow(output);
  return output.Sum();
}

inline double Factorisation(int32 size) {
  CuSpMatrix<double> gram(size);
  gram.AddMat2(1, CuMatrix<double>(Uniforms(size, 2 * size)), kNoTrans, 0);
  gram.Invert();
  return gram.Trace();
}

inline double Binomials(int32 size) {
  const CuMatrix<float> probs = Uniforms(8 * size, 4 * size);
  CuMatrix<float> counts(probs.NumRows(), probs.NumCols());
  CuRand<float> rand(/*seed=*/size);
  rand.RandBinomial(&counts, 1000, probs);
  rand.AddGaussNoise(&counts, 0.5F);
  return counts.Sum();
}

inline double RbmTraining(int32 size) {
  const CuMatrix<float> data = Uniforms(size, 2 * size);
  CuVector<float> means(data.NumCols());
  means.Set(0.5F);
  Rbm model(data.NumCols(), size);
  CuRand<float> rand(/*seed=*/1);
  InitializeRbm(means, &rand, &model);
  RbmTrainOptions options;
  options.batch_size = size;
  RbmTrainer trainer(model, means, options);
  for (int step = 0; step < 3; ++step) trainer.Step(data, /*learn_rate=*/0.1F);
  RbmChains chains(trainer.Model(), data, /*seed=*/2);
  chains.Sweep(trainer.Model(), 3);
  return chains.Visible().Sum();
}

inline double SwarmRun(int32 size) {
  SwarmLimits limits;
  limits.iterations = 20;
  Swarm<float> swarm(SwarmBox<float>(size, -5, 5), SwarmOptions(), limits);
  return swarm.Minimize(BuiltInObjective<float>(SwarmFunction::kRastrigin)).best_value;
}

inline double Assignments(int32 size) {
  const int32 points = size / 8;
  MultiframeOptions options;
  options.max_passes = 3;
  const auto costs = PointCosts<float>(Matrix<double>(Uniforms(4 * points, 2)), points);
  return SolveMultiframe(costs, options).upper_bound + SolveAssignment(Uniforms(size, size)).cost;
}

inline double ExactProduct(int32 size) {
  const CuMatrix<float> rows = Uniforms(2, 1024 * size);
  return ExactDot(rows.Row(0), rows.Row(1));
}

inline double RoundTrip(int32 size) {
  std::stringstream stream;
  Uniforms(size, size).Write(stream, /*binary=*/false);
  CuMatrix<float> values;
  values.Read(stream, /*binary=*/false);
  return values.Sum();
}

/// What a call holds when it throws must be freed too.
inline double Refusal(int32 size) {
  CuMatrix<float> costs = Uniforms(size, size);
  costs.RowRange(size - 1, 1).Set(NAN);
  try {
    return SolveAssignment(costs).cost;
  } catch (const KaldiFatalError&) {
    return size;
  }
}

/// Each gives the same number whenever it has the same size.
inline constexpr std::array kJobs = {Layer,       Factorisation, Binomials, RbmTraining, SwarmRun,
                                     Assignments, ExactProduct,  RoundTrip, Refusal};

}  // namespace kaldi::soak
