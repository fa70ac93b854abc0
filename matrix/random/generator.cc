#include "matrix/random/generator.h"

#include <atomic>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "base/fields.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "base/per-thread.h"
#include "base/scalar-rand.h"
#include "kernels/random/stream.h"

namespace kaldi {

const char* RandEngineName(RandEngine engine) {
  return engine == RandEngine::kPhilox ? "philox" : "tausworthe";
}

RandEngine RandEngineFromName(const std::string& name) {
  for (const RandEngine engine : {RandEngine::kTausworthe, RandEngine::kPhilox}) {
    if (name == RandEngineName(engine)) return engine;
  }
  CUMATRIX_THROW << "the engine must be tausworthe or philox, not " << internal::Quoted(name);
}

namespace internal {
namespace {

constexpr int32 kFormatVersion = 1;

const RandOptions& Checked(const RandOptions& options) {
  if (options.max_states <= 0 || options.max_states > kMaxElementIndex ||
      options.max_states % kElementsPerGroup != 0) {
    CUMATRIX_THROW << "max_states must be a multiple of 4 from 4 to 2^60, not "
                   << options.max_states;
  }
  return options;
}

void CheckFirstElement(RandEngine engine, int64 index) {
  if (index < 0 || index > kMaxElementIndex) {
    CUMATRIX_THROW << "a shard's first element must be from 0 to 2^60, not " << index;
  }
  if (index != 0 && engine != RandEngine::kPhilox) {
    CUMATRIX_THROW << "only the Philox engine can draw a shard of a fill";
  }
}

std::vector<uint32> ReadStates(std::istream& is, bool binary, int64 max_states) {
  const auto count = ReadField<int64>(is, binary, "<States>");
  if (count < 0 || count > max_states || count % kElementsPerGroup != 0) {
    CUMATRIX_THROW << "the saved generator is damaged: it claims " << count << " states";
  }
  std::vector<uint32> words;
  if (binary) {
    words = ReadRawValues<uint32>(is, 4 * count);
  } else {
    for (int64 i = 0; i < 4 * count; ++i) ReadBasicType(is, binary, &words.emplace_back());
  }
  const TauswortheTable table{words.data(), count};
  for (int64 i = 0; i < count; ++i) {
    if (!table.Load(i).IsValid()) {
      CUMATRIX_THROW << "the saved generator is damaged: state " << i << " is not valid";
    }
  }
  return words;
}

}  // namespace

Generator::Generator(const RandOptions& options)
    : options_(Checked(options)), states_(options.seed, options.max_states) {}

Generator::Generator(const Generator& other) : Generator(other.options_) {
  calls_.Set(other.calls_.Get());
  first_element_ = other.first_element_;
  states_.Import(other.states_.Export());
}

Generator& Generator::OfThisThread(bool about_to_seed) {
  static std::atomic<uint32> threads{0};
  Generator& own = *PerThread([about_to_seed] {
    const uint64 seed = JoinWords(about_to_seed ? 0 : Rand(), threads++);
    auto generator = std::make_unique<Generator>(RandOptions{seed});
    generator->lineage_ = ProcessLineage();
    return generator;
  });
  if (own.lineage_ && own.lineage_ != ProcessLineage()) {
    own.RestartFrom(SplitMix(own.options_.seed, ProcessLineage()));
    own.lineage_ = ProcessLineage();
  }
  return own;
}

void Generator::Restart(const RandOptions& options) {
  states_.Reseed(options.seed, Checked(options).max_states);
  calls_.Set(0);
  options_ = options;
  first_element_ = 0;
  lineage_.reset();
}

void Generator::SetFirstElement(int64 index) {
  CheckFirstElement(options_.engine, index);
  first_element_ = index;
}

void Generator::Write(std::ostream& os, bool binary) const {
  const std::vector<uint32> words =
      options_.engine == RandEngine::kTausworthe ? states_.Export() : std::vector<uint32>();
  WriteToken(os, binary, "<CuRand>");
  WriteField(os, binary, "<Version>", kFormatVersion);
  WriteToken(os, binary, "<Engine>");
  WriteToken(os, binary, RandEngineName(options_.engine));
  WriteField(os, binary, "<Seed>", options_.seed);
  WriteField(os, binary, "<MaxStates>", options_.max_states);
  WriteField(os, binary, "<Calls>", calls_.Get());
  WriteField(os, binary, "<FirstElement>", first_element_);
  WriteField(os, binary, "<States>", static_cast<int64>(words.size() / 4));
  if (binary) {
    os.write(reinterpret_cast<const char*>(words.data()),
             static_cast<std::streamsize>(words.size() * sizeof(uint32)));
  } else {
    for (const uint32 word : words) WriteBasicType(os, binary, word);
  }
  WriteToken(os, binary, "</CuRand>");
  if (!binary) CheckWritten(os << '\n');
}

void Generator::Read(std::istream& is, bool binary) {
  ExpectToken(is, binary, "<CuRand>");
  ExpectVersion(is, binary, "the saved generator", kFormatVersion);
  ExpectToken(is, binary, "<Engine>");
  std::string engine;
  ReadToken(is, binary, &engine);
  RandOptions options;
  options.engine = RandEngineFromName(engine);
  options.seed = ReadField<uint64>(is, binary, "<Seed>");
  options.max_states = ReadField<int64>(is, binary, "<MaxStates>");
  const auto calls = ReadField<uint64>(is, binary, "<Calls>");
  const auto first_element = ReadField<int64>(is, binary, "<FirstElement>");
  CheckFirstElement(options.engine, first_element);
  const std::vector<uint32> words = ReadStates(is, binary, Checked(options).max_states);
  ExpectToken(is, binary, "</CuRand>");

  Restart(options);
  states_.Import(words);
  calls_.Set(calls);
  first_element_ = first_element;
}

}  // namespace internal
}  // namespace kaldi
