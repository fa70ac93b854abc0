// What CuRand's fills with parameters share.
#pragma once

#include "cudamatrix/on-device.h"
#include "kernels/ops/samples.h"
#include "matrix/random/generator.h"
#include "matrix/random/rule-checks.h"
#include "matrix/run.h"

namespace kaldi::internal {

enum class KeyUse { kAny, kOneSample };

/// Calls use(backend, source) for a fill whose elements or rows draw from RandStreams.
template <KeyUse kUse = KeyUse::kAny, class Use>
void WithStreams(Generator& generator, const Job& job, const Use& use) {
  generator.Next(job.device, job.Empty() ? 0 : 1, [&](RandomSource source) {
    if (kUse == KeyUse::kOneSample) source.readers = generator.ReadersOf(source);
    OnDevice(CuTraits{}, job, [&](auto backend) { use(backend, source); });
    if (source.engine == RandEngine::kTausworthe && source.readers == nullptr)
      ForEachPosition<CuTraits>({job.device, {1, 1}, job.call}, op::StepFirstState{source.table});
  });
}

/// The same for one whose elements take the engine's words.
template <class Use>
void WithWords(Generator& generator, const Job& job, const Use& use) {
  generator.Next(job.device, job.extent.rows * job.extent.cols, [&](const RandomSource& source) {
    OnDevice(CuTraits{}, job, [&](auto backend) { use(backend, source); });
  });
}

template <class Real>
InOrScalar<Real> CheckedNumber(const char* call, const Rule& rule, long double number) {
  if (!Suits<Real>(rule.domain, number))
    CUMATRIX_THROW << call << ": " << rule.name << ' '
                   << Objection<Real>(rule.domain, number, "double");
  return InOrScalar<Real>(static_cast<Real>(number));
}

}  // namespace kaldi::internal
