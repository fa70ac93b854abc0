#include "bin/support/sums.h"

#include <deque>
#include <span>
#include <vector>

#include "util/array-names.h"
#include "util/tables/keys.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

// Axes beyond the second must match too, where both have them.
bool CanBeAdded(const StoredArray& a, const StoredArray& b) {
  if (a.shape.size() > 2 && b.shape.size() > 2) return a.shape == b.shape;
  return a.NumRows() == b.NumRows() && a.NumCols() == b.NumCols();
}

void Scale(double factor, StoredArray* array) {
  if (factor == 1) return;
  std::visit([&]<class Real>(Matrix<Real>& matrix) { matrix.Scale(static_cast<Real>(factor)); },
             array->values);
}

template <class Real>
void AddAs(double factor, const StoredArray& term, StoredArray* total) {
  WithValuesAs<Real>(term, [&](const Matrix<Real>& values) {
    total->As<Real>().AddMat(static_cast<Real>(factor), values);
  });
}

StoredArray ZerosLike(StoredArray array) {
  std::visit([](auto& matrix) { matrix.SetZero(); }, array.values);
  return array;
}

class Summer {
 public:
  Summer(const SumOptions& options, std::vector<std::string> inputs, const std::string& output)
      : options_(options),
        files_(options.files),
        inputs_(std::move(inputs)),
        writer_(output, files_.write) {}

  /// For each key of the first table.
  void TablesToTable() {
    std::vector<ArrayLookup> others;
    for (const std::string& name : std::span(inputs_).subspan(1))
      others.emplace_back(name, files_.ReadingOperands());
    const int64 written = VisitArrays(
        inputs_[0], files_.ReadingOperands(), [&](const std::string& key, StoredArray* total) {
          std::vector<const StoredArray*> terms;
          std::deque<StoredArray> reordered;
          for (ArrayLookup& table : others) {
            const std::string& name = inputs_[terms.size() + 1];
            const StoredArray* term = table.Find(key);
            const bool fits = term != nullptr && CanBeAdded(*total, *term);
            if (!fits)
              LeaveOut(name, key, term == nullptr ? "it is absent" : Misfit(*term, *total));
            if (fits && !term->column_names.empty()) {
              term = &reordered.emplace_back(*term);
              FollowTotal(Place(name, key), &reordered.back(), total);
            }
            terms.push_back(fits ? term : nullptr);
          }
          AddTerms(terms, total);
          writer_.Write(key, *total);
        });
    for (ArrayLookup& table : others) table.Finish();
    Finish(written);
  }

  /// Over all keys, in double.
  void TableToFile() {
    StoredArray total;
    int64 summed = 0;
    bool has_doubles = false;
    VisitArrays(inputs_[0], files_.ReadingFor(writer_),
                [&](const std::string& key, StoredArray* term) {
                  if (term->NumCols() == 0) {
                    KALDI_WARN << "Skipping " << EntryPrefix(key) << "it is empty";
                    return;
                  }
                  if (summed > 0 && !CanBeAdded(total, *term))
                    return LeaveOut(inputs_[0], key, Misfit(*term, total));
                  has_doubles |= term->IsDouble();
                  term->As<double>();
                  if (summed++ == 0) return static_cast<void>(total = std::move(*term));
                  FollowTotal(Place(inputs_[0], key), term, &total);
                  AddAs<double>(1, *term, &total);
                });
    if (summed == 0)
      CUMATRIX_THROW_AS(TooFewItems) << "every entry of " << Quoted(inputs_[0]) << " is empty";
    if (options_.average) Scale(1 / static_cast<double>(summed), &total);
    if (!has_doubles) WithContext("the sum", [&] { total.As<float>(); });
    writer_.Write("", total);
    Finish(summed);
  }

  /// Holds two at a time.
  void FilesToFile() {
    StoredArray total = ReadArray(inputs_[0], files_.ReadingOperands());
    bool in_double = files_.NeedsDouble(total, writer_);
    Scale(ScaleOf(0), &total);
    for (size_t n = 1; n < inputs_.size(); ++n) {
      StoredArray term = ReadArray(inputs_[n], files_.ReadingOperands());
      const std::string place = PrintableRxfilename(inputs_[n]);
      if (total.NumCols() == 0) total = ZerosLike(term);  // As in Kaldi, it takes any size.
      if (!CanBeAdded(total, term)) CUMATRIX_THROW << place << ": " << Misfit(term, total);
      FollowTotal(place, &term, &total);
      in_double |= files_.NeedsDouble(term, writer_);
      WithContext(place,
                  [&] { (in_double ? AddAs<double> : AddAs<float>)(ScaleOf(n), term, &total); });
    }
    if (!in_double) total.As<float>();
    if (options_.average) Scale(1 / static_cast<double>(inputs_.size()), &total);
    writer_.Write("", total);
    Finish(std::ssize(inputs_));
  }

 private:
  static std::string Misfit(const StoredArray& term, const StoredArray& total) {
    return "its size is " + term.ShapeText() + ", not " + total.ShapeText();
  }

  static std::string Place(const std::string& table, const std::string& key) {
    return Quoted(table) + ", entry " + QuotedKey(key);
  }

  /// Throws, unless the table has the option p.
  static void LeaveOut(const std::string& table, const std::string& key, const std::string& why) {
    if (!Rspecifier(table).permissive) {
      CUMATRIX_THROW
          << Place(table, key) << ": " << why
          << "; to sum without such terms, give that table the option p, as in ark,p:FILE";
    }
    KALDI_WARN << "Skipping " << Place(table, key) << ": " << why;
  }

  static void FollowTotal(const std::string& place, StoredArray* term, StoredArray* total) {
    WithContext(place, [&] {
      FollowNames(term, &total->column_names, &total->row_names, OtherNames::kAreAnError);
    });
  }

  double ScaleOf(size_t input) const {
    return input == 0 ? options_.scale1 : input == 1 ? options_.scale2 : 1;
  }

  /// Term i is from table i + 2, or null.
  void AddTerms(const std::vector<const StoredArray*>& terms, StoredArray* total) const {
    const auto needs_double = [&](const StoredArray* array) {
      return array != nullptr && files_.NeedsDouble(*array, writer_);
    };
    const bool in_double =
        needs_double(total) || std::any_of(terms.begin(), terms.end(), needs_double);
    const auto factor = [&](size_t table) {
      return options_.average ? 1 / static_cast<double>(inputs_.size()) : ScaleOf(table);
    };
    in_double ? static_cast<void>(total->As<double>()) : static_cast<void>(total->As<float>());
    Scale(factor(0), total);
    for (size_t i = 0; i < terms.size(); ++i) {
      if (terms[i] != nullptr)
        (in_double ? AddAs<double> : AddAs<float>)(factor(i + 1), *terms[i], total);
    }
  }

  void Finish(int64 done) {
    writer_.Close();
    KALDI_LOG << "Summed " << Counted(done, "entry", "entries");
  }

  const SumOptions& options_;
  const FileOptions& files_;
  const std::vector<std::string> inputs_;
  ArrayWriter writer_;
};

}  // namespace

int RunSumTool(int argc, char** argv, ParseOptions* options, SumOptions* sum) {
  options->Register("average", &sum->average,
                    "Divide by the number of inputs, or of a single table's entries");
  sum->files.Register(options);
  ReadWithRepeatable(options, argc, argv);
  if (!HasArguments(*options, 2, /*allows_more=*/true)) return 1;
  FiniteOption<float>("scale1", sum->scale1);
  FiniteOption<float>("scale2", sum->scale2);

  std::vector<std::string> inputs;
  for (int i = 1; i < options->NumArgs(); ++i) inputs.push_back(options->GetArg(i));
  const std::string output = options->GetArg(options->NumArgs());
  const bool to_table = IsTableSpecifier(output);
  const bool over_keys = inputs.size() == 1 && !to_table && IsTableSpecifier(inputs[0]);
  for (const std::string& input : inputs) {
    if (!over_keys) CheckSameKind(input, output);
  }
  if ((sum->scale1 != 1 || sum->scale2 != 1) && (over_keys || sum->average)) {
    CUMATRIX_THROW << "--scale1 and --scale2 do not go with "
                   << (over_keys ? "the sum of one table's entries" : "--average");
  }
  Summer summer(*sum, inputs, output);
  to_table ? summer.TablesToTable() : over_keys ? summer.TableToFile() : summer.FilesToFile();
  return 0;
}

}  // namespace kaldi::tool
