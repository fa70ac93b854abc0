#include "tests/fuzz/targets.h"

#include <sys/mman.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "cudamatrix/dot/exact-accumulator.h"
#include "cudamatrix/expr/expr-lib.h"
#include "cudamatrix/expr/graph.h"
#include "cudamatrix/rbm/feature-transform.h"
#include "cudamatrix/rbm/rbm.h"
#include "cudamatrix/swarm/minimize.h"
#include "util/array-in-parts.h"
#include "util/array-tables.h"
#include "util/categories.h"
#include "util/common-utils.h"
#include "util/formats/detections.h"
#include "util/streams/system.h"
#include "util/summary.h"

namespace kaldi::fuzz {
namespace {

using namespace internal;

class MemoryFile {
 public:
  explicit MemoryFile(const std::string& bytes) : file_(memfd_create("fuzz", MFD_CLOEXEC)) {
    file_.WriteAll(bytes);
  }
  std::string Name() const { return "/proc/self/fd/" + std::to_string(file_.Number()); }

 private:
  Descriptor file_;
};

void Require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

/// Reading back what the library wrote may not fail.
template <class Work>
void MustWork(const Work& work) {
  try {
    work();
  } catch (const KaldiFatalError& error) {
    throw std::logic_error(error.what());
  }
}

template <class Object>
std::string Bytes(const Object& object, bool binary) {
  std::ostringstream stream;
  object.Write(stream, binary);
  return stream.str();
}

/// Text makes all NaNs one.
std::string ValuesText(StoredArray array) { return Bytes(array.As<double>(), false); }

/// The first byte of some targets' input picks among alternatives.
struct Picked {
  explicit Picked(const std::string& bytes)
      : choice(bytes.empty() ? 0 : static_cast<uint8>(bytes[0])),
        rest(bytes.substr(bytes.empty() ? 0 : 1)) {}
  int choice;
  std::string rest;
};

void ReadAndRewrite(const std::string& bytes, const ArrayReadOptions& options) {
  StoredArray array = ReadArray(MemoryFile(bytes).Name(), options);
  array.As<double>();
  if (int64{array.NumRows()} * array.NumCols() > 1 << 14) return;
  Summary summary(8);
  WithSpanOf(array, [&](const auto& values) { summary.Add(values); });
  for (const char* format : {"npy", "csv", "tsv", "kaldi"}) {
    if (array.NumCols() == 0 || array.shape.size() > 64) break;
    MustWork([&] {
      const MemoryFile file("");
      WriteArray(array, file.Name(), {false, format, "auto", bytes.size() % 2 == 0 ? "C" : "F"});
      ArrayReadOptions again;
      if (array.is_vector) again.wanted = ArrayReadOptions::kVector;
      Require(ValuesText(ReadArray(file.Name(), again)) == ValuesText(array), format);
    });
  }
}

/// A sparse matrix's entries are inside it.
void KeepSparse(const std::string& bytes) {
  const auto read = UnlessRefused([&] { return ReadArrayOrEntries(MemoryFile(bytes).Name()); });
  const SparseEntries* const list = read ? std::get_if<SparseEntries>(&*read) : nullptr;
  if (list == nullptr) return;
  for (const auto& [row, col, value] : list->entries)
    Require(row >= 0 && row < list->rows && col >= 0 && col < list->cols, "an entry's place");
}

void AnyFile(const std::string& bytes) {
  KeepSparse(bytes);
  ReadAndRewrite(bytes, {});
}
void Npy(const std::string& bytes) { AnyFile("\x93NUMPY" + bytes); }
void Idx(const std::string& bytes) { AnyFile(std::string(2, '\0') + bytes); }
void Gzip(const std::string& bytes) { AnyFile("\x1F\x8B\x08" + bytes); }

void Csv(const std::string& bytes) {
  const Picked input(bytes);
  ArrayReadOptions options;
  options.csv.columns = std::array{"", "", "2-", "x,1"}[input.choice % 4];
  options.csv.empty = std::array{"error", "nan"}[input.choice / 4 % 2];
  options.csv.decimal = std::array{"auto", "auto", "point", "comma"}[input.choice / 8 % 4];
  options.csv.header = std::array{"auto", "auto", "true", "false"}[input.choice / 32 % 4];
  if (input.choice >= 128) options.wanted = ArrayReadOptions::kVector;
  ReadAndRewrite(input.rest, options);
}

/// What is written of the symbols never reads back as other ones, but for a last '*' in FASTA.
void Categories(const std::string& bytes) {
  const Picked input(bytes);
  ArrayReadOptions options;
  options.categories = ArrayReadOptions::kIfText;
  ArrayReadOptions again = options;
  options.csv.columns = std::array{"", "", "2-", "x,1"}[input.choice % 4];
  options.csv.empty = std::array{"error", "none"}[input.choice / 4 % 2];
  options.csv.header = std::array{"auto", "auto", "true", "false"}[input.choice / 8 % 4];
  StoredArray array = ReadArray(MemoryFile(input.rest).Name(), options);
  if (array.alphabets.empty()) return;
  MustWork([&] {
    std::ostringstream written;
    if (array.format == FileFormat::kFasta) {
      WriteFasta(written, array.As<float>(), array.alphabets);
    } else {
      WriteCategories(written, array.As<float>(), array.alphabets, {}, ',');
      again.csv.header = "false";
      again.csv.separator = "comma";
    }
    std::optional<StoredArray> copy =
        UnlessRefused([&] { return ReadArray(MemoryFile(written.str()).Name(), again); });
    if (!copy || copy->alphabets.empty() || written.str().find("*\n") != std::string::npos) return;
    Require(copy->alphabets == array.alphabets && ValuesText(*copy) == ValuesText(array),
            "a copy of symbols");
  });
}

void Features(const std::string& bytes) {
  const Picked input(bytes);
  ArrayReadOptions options;
  options.source = input.choice % 2 == 0 ? ArrayReadOptions::kHtk : ArrayReadOptions::kSphinx;
  ReadAndRewrite(input.rest, options);
}

template <class Holder>
void CopyTable(const std::string& bytes) {
  const auto copy = [](const std::string& from, const char* options) {
    const MemoryFile input(from), output("");
    TableWriter<Holder> writer(options + output.Name());
    for (SequentialTableReader<Holder> table("ark:" + input.Name()); !table.Done(); table.Next()) {
      writer.Write(table.Key(), table.Value());
    }
    writer.Close();
    return (std::ostringstream() << std::ifstream(output.Name()).rdbuf()).str();
  };
  // A copy might start with the signature of another format, unless its first key is a plain one.
  const std::string text = copy(bytes, "ark,t:");
  if (text.empty() || static_cast<uint8>(text[0]) > 'z' || text[0] < 'a') return;
  MustWork([&] { Require(copy(copy(text, "ark:"), "ark,t:") == text, "a table's copy"); });
}

void Archive(const std::string& bytes) {
  constexpr Target kTypes[] = {CopyTable<KaldiObjectHolder<Matrix<float>>>,
                               CopyTable<KaldiObjectHolder<Vector<double>>>,
                               CopyTable<KaldiObjectHolder<SpMatrix<float>>>,
                               CopyTable<KaldiObjectHolder<GeneralMatrix>>,
                               CopyTable<BasicHolder<bool>>,
                               CopyTable<BasicVectorHolder<int32>>,
                               CopyTable<BasicVectorVectorHolder<int32>>,
                               CopyTable<BasicPairVectorHolder<float>>,
                               CopyTable<TokenHolder>,
                               CopyTable<TokenVectorHolder>};
  const Picked input(bytes);
  kTypes[input.choice % std::size(kTypes)](input.rest);
}

void Lookup(const std::string& bytes) {
  const Picked input(bytes);
  const MemoryFile file(input.rest);
  ArrayReadOptions options;
  options.packed = std::array{"error", "symmetric"}[input.choice / 4 % 2];
  ArrayLookup table(
      std::array{"ark:", "ark,s:", "ark,s,cs:", "ark,p:"}[input.choice % 4] + file.Name(), options);
  for (const char* key : {"b", "d", "a", "c", "b"}) table.Find(key);
}

// It opens none of the names.
void Script(const std::string& bytes) {
  ScriptLines lines;
  std::istringstream stream(bytes);
  if (!ReadScriptFile(stream, false, &lines)) CUMATRIX_THROW << "not a script";
  for (const auto& [key, name] : lines) {
    ClassifyRxfilename(name);
    ClassifyWxfilename(name);
    ClassifyRspecifier(name, nullptr, nullptr);
    ClassifyWspecifier(name, nullptr, nullptr, nullptr);
    std::string file, range;
    if (!ExtractRangeSpecifier(name, &file, &range)) continue;
    Matrix<float> block;
    Vector<float> part;
    key == "v" ? ExtractObjectRange(Vector<float>(5), range, &part)
               : ExtractObjectRange(Matrix<float>(5, 3), range, &block);
  }
}

void Model(const std::string& bytes) {
  Rbm model, again;
  ReadKaldiObject(MemoryFile(bytes).Name(), &model);
  MustWork([&] { ReadKaldiObject(MemoryFile(Bytes(model, false)).Name(), &again); });
  Require(Bytes(again, true) == Bytes(model, true), "a model's copy");
}

void SavedSwarm(const std::string& bytes) {
  Swarm<float> swarm, again;
  ReadKaldiObject(MemoryFile(bytes).Name(), &swarm);
  MustWork([&] { ReadKaldiObject(MemoryFile(Bytes(swarm, false)).Name(), &again); });
  Require(Bytes(again, true) == Bytes(swarm, true), "a swarm's copy");
  MustWork([&] { swarm.Box().CheckHolds("point", Matrix<float>(swarm.Ask())); });
}

void SavedSearch(const std::string& bytes) {
  MinimizeProblem<double> problem;
  problem.lower.Resize(2);
  problem.upper.Resize(2);
  problem.lower.Set(-5);
  problem.upper.Set(5);
  problem.formula = "sum(abs(x - 1) - cos(4 * x))";
  problem.constraints = "x[0] <= x[1]";
  // A run replaces its checkpoint, which so needs a real name.
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("cumatrix-fuzz-" + std::to_string(getpid()));
  const std::unique_ptr<const char, int (*)(const char*)> removal(path.c_str(), unlink);
  std::ofstream(path, std::ios::binary) << bytes;
  MinimizeOptions options;
  options.checkpoint.path = path;
  int steps = 0;
  Minimizer<double>(problem, options).Run([&](const auto& /*search*/) { return ++steps < 40; });
}

void ObjectiveText(const std::string& bytes) {
  const size_t split = std::min(bytes.find('@'), bytes.size());
  const std::vector<double> column{1, 2, 4};
  MinimizeProblem<double> problem;
  problem.lower.Resize(3);
  problem.upper.Resize(3);
  problem.upper.Set(2);
  problem.formula = bytes.substr(0, split);
  problem.constraints = bytes.substr(std::min(split + 1, bytes.size()));
  problem.data = {{"t", column}};
  if (bytes.find("arange") != std::string::npos) return;  // Its length would set the time.
  Minimize(problem, {.limits = {.evaluations = 60}, .seed = 0});
}

void SavedSum(const std::string& bytes) {
  ExactAccumulator sum, again;
  ReadKaldiObject(MemoryFile(bytes).Name(), &sum);
  MustWork([&] { ReadKaldiObject(MemoryFile(Bytes(sum, false)).Name(), &again); });
  Require(again == sum && std::isnan(sum.Round<float>()) == std::isnan(sum.Round<double>()),
          "a sum's copy");
}

void VectorInParts(const std::string& bytes) {
  const MemoryFile file(bytes);
  internal::ArrayInParts parts(file.Name(), {});
  Vector<double> values(static_cast<int32>(parts.Length()));
  parts.Read(0, &values);
}

void Detections(const std::string& bytes) {
  const internal::Detections read = internal::ReadDetections(MemoryFile(bytes).Name());
  std::ostringstream written;
  MustWork([&] {
    WriteTracks(written, read, {{"added", std::vector<int32>(read.frames.size())}});
  });
}

void Transform(const std::string& bytes) {
  rbm::FeatureTransform transform;
  ReadKaldiObject(MemoryFile(bytes).Name(), &transform);
  if (transform.NumInputs() == 0 || std::max(transform.NumInputs(), transform.NumOutputs()) > 999)
    return;
  CuMatrix<float> frames(3, transform.NumInputs());
  MustWork([&] { transform.Apply(&frames); });
  Require(frames.NumCols() == transform.NumOutputs(), "a transform's width");
}

void Config(const std::string& bytes) {
  ParseOptions options("");
  ArrayReadOptions read;
  ArrayWriteOptions write;
  read.Register(&options);
  write.Register(&options);
  options.ReadConfigFile(MemoryFile(bytes).Name());
  read.Check();
  write.Check();
}

/// A formula gives the same bits in place as it does into new memory.
void FormulaText(const std::string& bytes) {
  const expr::Formula formula(bytes);
  std::array<std::vector<float>, 2> outcomes;
  for (const bool is_in_place : {false, true}) {
    std::vector<float> x{1, -2, 0.5, 0, 1e30F, 7}, &outcome = outcomes[is_in_place ? 1 : 0];
    const std::vector<int8> v{3, 0, -1}, none;
    const expr::View matrix = expr::View(x).Reshaped({2, 3});
    const expr::Expr value = formula.Results({{"x", matrix}, {"v", v}, {"none", none}})[0];
    fusion::Graph graph;
    graph.Add(value, {}, false);
    for (const fusion::Term& term : graph.structure.terms) {
      if (std::max({term.rows, term.cols, term.rows * term.cols}) > 2000) return;
    }
    const expr::Shape shape = value.ItsShape();
    outcome.resize(shape.Size());
    const bool fits = is_in_place && shape == matrix.ItsShape();
    CuRand<float> rand(1, bytes.size() % 2 == 0 ? RandEngine::kPhilox : RandEngine::kTausworthe);
    Evaluate(fits ? matrix : expr::View(outcome).Reshaped(shape), value, &rand);
    if (fits) outcome = x;
  }
  Require(std::ranges::equal(std::as_bytes(std::span(outcomes[0])),
                             std::as_bytes(std::span(outcomes[1]))),
          "the same bits in place");
}

}  // namespace

const std::map<std::string, Target>& Targets() {
  static const std::map<std::string, Target> targets = {{"archive", Archive},
                                                        {"categories", Categories},
                                                        {"config", Config},
                                                        {"csv", Csv},
                                                        {"features", Features},
                                                        {"file", AnyFile},
                                                        {"gzip", Gzip},
                                                        {"idx", Idx},
                                                        {"lookup", Lookup},
                                                        {"npy", Npy},
                                                        {"script", Script},
                                                        {"model", Model},
                                                        {"transform", Transform},
                                                        {"swarm", SavedSwarm},
                                                        {"search", SavedSearch},
                                                        {"objective", ObjectiveText},
                                                        {"detections", Detections},
                                                        {"sum", SavedSum},
                                                        {"vector", VectorInParts},
                                                        {"formula", FormulaText}};
  return targets;
}

bool Accepts(Target target, const std::string& bytes) {
  struct Silence {
    LogHandler old = SetLogHandler([](const LogMessageEnvelope&, const char*) {});
    ~Silence() { SetLogHandler(old); }
  } const silence;
  try {
    target(bytes);
    return true;
  } catch (const KaldiFatalError& error) {
    Require(std::string_view(error.what()).find('\n') == std::string_view::npos, "one line");
    return false;
  }
}

}  // namespace kaldi::fuzz
