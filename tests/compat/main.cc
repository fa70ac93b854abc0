// Records the answers of the calls, or checks them against a record. See README.md.
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <map>

#include "calls.h"
#include "cudamatrix/cu-device.h"

namespace kaldi::compat {
namespace {

using Numbers = std::vector<double>;
using Answers = std::map<std::string, Numbers>;

constexpr int kSkipped = 77;

std::string current_topic;
Numbers current_numbers;
Answers current_answers;
int failures = 0;

std::ostream& Fail(const std::string& name) {
  ++failures;
  return std::cerr << std::setprecision(12) << name << ": ";
}

template <class Real>
Answers Collect() {
  current_answers.clear();
  DenseCalls<Real>();
  HostCalls<Real>();
  CuCalls<Real>();
  PackedAndSparseCalls<Real>();
  NumericsCalls<Real>();
  return current_answers;
}

void Record() {
  for (const auto& [name, numbers] : Collect<double>()) {
    std::cout << std::setprecision(11) << name;
    for (const double number : numbers) std::cout << ' ' << number;
    std::cout << '\n';
  }
}

Answers Load(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot open " + path);
  Answers answers;
  for (std::string line, name, word; std::getline(file, line);) {
    std::istringstream words(line);
    if (!(words >> name)) continue;
    if (answers.count(name) != 0) Fail(name) << "is in the file twice\n";
    Numbers& numbers = answers[name];
    while (words >> word) numbers.push_back(std::stod(word));  // Unlike >>, it reads "inf".
  }
  return answers;
}

bool IsClose(double got, double wanted, double tolerance) {
  if (!std::isfinite(wanted)) return got == wanted || (std::isnan(got) && std::isnan(wanted));
  return std::abs(got - wanted) <= tolerance * (1 + std::abs(wanted));
}

void Compare(const std::string& precision, const Answers& got, const Answers& wanted,
             double tolerance) {
  for (const auto& line : wanted) {
    if (got.count(line.first) == 0) Fail(precision + line.first) << "is only in the file\n";
  }
  for (const auto& [name, numbers] : got) {
    const auto found = wanted.find(name);
    if (found == wanted.end()) {
      Fail(precision + name) << "is missing from the file\n";
      continue;
    }
    const Numbers& recorded = found->second;
    if (numbers.size() != recorded.size()) {
      Fail(precision + name) << numbers.size() << " numbers, not " << recorded.size() << '\n';
      continue;
    }
    // These classes hold floats whatever the precision of the call.
    const double allowed = name.rfind("general:", 0) == 0 ? std::max(tolerance, 1e-6) : tolerance;
    for (size_t i = 0; i < numbers.size(); ++i) {
      if (IsClose(numbers[i], recorded[i], allowed)) continue;
      Fail(precision + name) << "number " << i << " is " << numbers[i] << ", not " << recorded[i]
                             << '\n';
      break;
    }
  }
}

void SelectDevice([[maybe_unused]] bool use_gpu) {
#if HAVE_CUDA == 1
  CuDevice::Instantiate().SelectGpuId(use_gpu ? "optional" : "no");
#endif
}

int Main(const std::vector<std::string>& args) {
  if (args.size() == 1 && args[0] == "record") {
    Record();
  } else if (args.size() == 3 && args[0] == "check" && (args[2] == "yes" || args[2] == "no")) {
    const Answers wanted = Load(args[1]);
    SelectDevice(args[2] == "yes");
    if (args[2] == "yes" && !UsingGpu()) {
      std::cerr << "No GPU is usable.\n";
      return std::getenv("CUMATRIX_REQUIRE_GPU") == nullptr ? kSkipped : 1;
    }
    Compare("float ", Collect<float>(), wanted, 2e-5);
    Compare("double ", Collect<double>(), wanted, 1e-9);
    std::cout << wanted.size() << " calls in each precision, " << failures << " failures\n";
  } else {
    std::cerr << "Usage: kaldi-program record\n       kaldi-program check FILE yes|no\n";
    return 2;
  }
  return failures == 0 ? 0 : 1;
}

template <class Real>
void NoteElements(const Real* data, int count) {
  current_numbers.insert(current_numbers.end(), data, data + count);
}

}  // namespace

bool UsingGpu() {
#if HAVE_CUDA == 1
  return CuDevice::Instantiate().Enabled();
#else
  return false;
#endif
}

double Entry(int seed, int i) {
  const int n = (i + 5 * seed) % 29;
  const int eighths = n * n * n % 29 - 14;  // Cubes modulo 29 are all different.
  return (eighths == 0 ? 15 : eighths) / 8.0;
}

void Topic(const char* topic) { current_topic = topic; }

void RunCall(const char* name, void (*call)(const void*), const void* body) {
  // Without spaces a name is one word, and survives reformatting.
  std::string key = current_topic + ':' + name;
  key.erase(std::remove(key.begin(), key.end(), ' '), key.end());
  current_numbers.clear();
  try {
    call(body);
  } catch (const std::exception& error) {
    Fail(key) << "threw " << error.what() << '\n';
  }
  if (!current_answers.emplace(key, current_numbers).second) Fail(key) << "is called twice\n";
}

void Note(double number) { current_numbers.push_back(number); }

void Note(const std::string& text) {
  for (const char c : text) Note(c);
}

void Note(const GeneralMatrix& matrix) {
  Matrix<BaseFloat> full;
  matrix.GetMatrix(&full);
  Note(static_cast<int>(matrix.Type()), full);
}

void Note(const CompressedMatrix& matrix) { Note(Matrix<BaseFloat>(matrix)); }

#define DEFINE_NOTES(Real)                                                                        \
  void Note(const MatrixBase<Real>& object) {                                                     \
    Note(object.NumRows(), object.NumCols());                                                     \
    for (int r = 0; r < object.NumRows(); ++r) NoteElements(object.RowData(r), object.NumCols()); \
  }                                                                                               \
  void Note(const VectorBase<Real>& object) {                                                     \
    Note(object.Dim());                                                                           \
    NoteElements(object.Data(), object.Dim());                                                    \
  }                                                                                               \
  void Note(const PackedMatrix<Real>& object) { Note(SubVector<Real>(object)); }                  \
  void Note(const SparseVector<Real>& object) {                                                   \
    Note(object.Dim(), object.NumElements());                                                     \
    for (int i = 0; i < object.NumElements(); ++i)                                                \
      Note(object.GetElement(i).first, object.GetElement(i).second);                              \
  }                                                                                               \
  void Note(const SparseMatrix<Real>& object) {                                                   \
    for (int r = 0; r < object.NumRows(); ++r) Note(object.Row(r));                               \
  }                                                                                               \
  void Note(const CuMatrixBase<Real>& object) { Note(Matrix<Real>(object)); }                     \
  void Note(const CuVectorBase<Real>& object) { Note(Vector<Real>(object)); }                     \
  void Note(const CuPackedMatrix<Real>& object) {                                                 \
    PackedMatrix<Real> copy(object.NumRows());                                                    \
    object.CopyToPacked(&copy);                                                                   \
    Note(copy);                                                                                   \
  }                                                                                               \
  void Note(const CuSparseMatrix<Real>& object) {                                                 \
    SparseMatrix<Real> copy;                                                                      \
    object.CopyToSmat(&copy);                                                                     \
    Note(copy);                                                                                   \
  }
DEFINE_NOTES(float)
DEFINE_NOTES(double)

}  // namespace kaldi::compat

int main(int argc, char** argv) {
  try {
    return kaldi::compat::Main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
