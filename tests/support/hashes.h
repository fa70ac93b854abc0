// Hashes of random streams and of repeatable results, which must never change.
#pragma once

#include <map>

#include "tests/support/support.h"

namespace kaldi::test {

using NamedHashes = std::map<std::string, uint64>;

template <class Real>
uint64& HashFor(const std::string& name, NamedHashes* hashes, const std::string& prefix = "") {
  const std::string precision = sizeof(Real) == 4 ? "float " : "double ";
  return hashes->try_emplace(prefix + precision + name, 0xcbf29ce484222325).first->second;
}

template <class Real>
uint64& HashFor(RandEngine engine, const std::string& name, NamedHashes* hashes) {
  return HashFor<Real>(name, hashes, RandEngineName(engine) + std::string(" "));
}

template <class Real>
void AddToHash(const std::vector<Real>& values, uint64* hash) {  // FNV-1a
  const auto* bytes = reinterpret_cast<const uint8*>(values.data());
  for (size_t i = 0; i < values.size() * sizeof(Real); ++i)
    *hash = (*hash ^ bytes[i]) * 0x100000001b3;
}

/// add(&hashes) gives those of the fixture, on each number of threads.
inline void ExpectRecordedHashes(const std::string& fixture, std::initializer_list<int32> counts,
                                 const std::function<void(NamedHashes*)>& add) {
  NamedHashes recorded;
  std::istringstream lines(ReadFile(FixturePath(fixture)));
  uint64 value = 0;
  for (std::string name; std::getline(lines >> std::hex >> value >> std::ws, name);) {
    recorded[name] = value;
  }
  const int32 before = GetNumCpuThreads();
  for (const int32 threads : counts) {
    if (CuDevice::Instantiate().Enabled() && threads > 1) break;
    SetNumCpuThreads(threads);
    NamedHashes hashes;
    add(&hashes);
    for (const auto& [name, hash] : recorded)
      EXPECT_TRUE(hashes.contains(name)) << name << " is recorded, and was not computed";
    for (const auto& [name, hash] : hashes) {
      EXPECT_EQ(hash, recorded[name]) << "got: " << std::hex << hash << ' ' << name;
    }
  }
  SetNumCpuThreads(before);
}

/// The same for add(engine, &hashes) with each engine, on one thread and on three.
inline void ExpectRecordedHashes(const std::string& fixture,
                                 const std::function<void(RandEngine, NamedHashes*)>& add) {
  ExpectRecordedHashes(fixture, {1, 3}, [&](NamedHashes* hashes) {
    for (const RandEngine engine : kEngines) add(engine, hashes);
  });
}

}  // namespace kaldi::test
