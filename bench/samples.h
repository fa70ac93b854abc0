// The inputs of the distributions' benchmarks. samples_peer.py makes the same ones.
#pragma once

#include <cmath>
#include <memory>

#include "bench/cases.h"

namespace kaldi::bench {

/// A parameter is a matrix of one value, or of values spread between two.
struct Spread {
  enum Kind { kConstant, kUniform, kPowersOfTen, kWholePowersOfTen };
  Kind kind;
  float first, last = 0;

  void Fill(CuRand<float>* rand, CuMatrix<float>* matrix) const {
    if (kind == kConstant) return matrix->Set(first);
    rand->RandUniform(matrix, first, last);
    if (kind == kUniform) return;
    matrix->Scale(std::log(10.0F));
    matrix->ApplyExp();
    if (kind == kPowersOfTen) return;
    Matrix<float> host(*matrix);
    std::transform(host.Data(), host.Data() + SpanOf(host).Size(), host.Data(),
                   [](float x) { return std::floor(x); });
    matrix->CopyFromMat(host);
  }
};

struct BinomialCase {
  const char* name;
  Spread n, p;
};

constexpr BinomialCase kBinomialCases[] = {
    {"binomial 20, 0.2", {Spread::kConstant, 20}, {Spread::kConstant, 0.2F}},
    {"binomial 1000, 0.3", {Spread::kConstant, 1000}, {Spread::kConstant, 0.3F}},
    {"binomial mixed", {Spread::kWholePowersOfTen, 0, 6}, {Spread::kUniform, 0, 1}}};

struct SampleData {
  SampleData(int32 rows, int32 cols, Spread first_spread, Spread second_spread, RandEngine engine)
      : first(rows, cols, kUndefined),
        second(rows, cols, kUndefined),
        target(rows, cols),
        rand(1, engine) {
    first_spread.Fill(&rand, &first);
    second_spread.Fill(&rand, &second);
  }

  CuMatrix<float> first, second, target;
  CuArray<int32> picks;
  CuRand<float> rand;
};

constexpr int32 kGpuSamples = 1 << 26;
constexpr int32 kSampleCols = 1 << 10;

}  // namespace kaldi::bench
