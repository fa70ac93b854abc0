#include "bin/support/files.h"
#include "cudamatrix/cu-matrix-lib.h"
#include "util/array-names.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr const char* kUsage =
    "Writes the product of A and B. A vector is a row as A, and a column as B.\n"
    "A file multiplies each entry of a table, and two tables are matched by key.\n"
    "\n"
    "Usage: matrix-multiply [options] A B OUT\n"
    "  e.g. echo '1,2' >a.csv && matrix-multiply --transpose-b --binary=false a.csv a.csv -\n";

/// One factor, as the product sees it.
class Factor {
 public:
  Factor(bool transposes, bool is_second, bool is_reused)
      : transposes_(transposes), is_second_(is_second), is_reused_(is_reused) {}

  void Set(const StoredArray* array) {
    array_ = array;
    if (std::exchange(reordered_, std::nullopt)) copies_ = {};
  }
  /// The names along the axis that the product sums over.
  const Names& InnerNames() const {
    return SumsOverRows() ? array_->row_names : array_->column_names;
  }
  void FollowInnerNames(const Names& names) {
    reordered_ = Reordered(*array_, SumsOverRows() ? Names() : names,
                           SumsOverRows() ? names : Names(), OtherNames::kGoByPlace);
    if (!reordered_) return;
    array_ = &*reordered_;
    copies_ = {};
  }
  const StoredArray& Array() const { return *array_; }
  bool IsVector() const { return array_->shape.size() == 1; }
  MatrixTransposeType Trans() const {
    return (IsVector() ? is_second_ : transposes_) ? kTrans : kNoTrans;
  }
  int32 Rows() const { return Trans() == kTrans ? array_->NumCols() : array_->NumRows(); }
  int32 Cols() const { return Trans() == kTrans ? array_->NumRows() : array_->NumCols(); }
  std::string Size() const { return std::to_string(Rows()) + " x " + std::to_string(Cols()); }

  /// A single file goes to the device once, however many entries it multiplies.
  template <class Real>
  const CuMatrix<Real>& OnDevice() {
    auto& copy = std::get<CuMatrix<Real>>(copies_);
    if (is_reused_ && copy.NumRows() > 0) return copy;
    WithValuesAs<Real>(*array_, [&](const Matrix<Real>& values) { copy = values; });
    return copy;
  }

 private:
  bool SumsOverRows() const { return is_second_ == (Trans() == kNoTrans); }

  const bool transposes_, is_second_, is_reused_;
  const StoredArray* array_ = nullptr;
  std::optional<StoredArray> reordered_;
  std::tuple<CuMatrix<float>, CuMatrix<double>> copies_;
};

template <class Real>
void WriteProduct(const std::string& key, double scale, Factor* a, Factor* b, ArrayWriter* writer) {
  CuMatrix<Real> product(a->Rows(), b->Cols(), kUndefined);
  product.AddMatMat(FiniteOption<Real>("scale", scale), a->OnDevice<Real>(), a->Trans(),
                    b->OnDevice<Real>(), b->Trans(), 0);
  if (!a->IsVector() && !b->IsVector()) return writer->Write(key, SpanOf(product));
  CuVector<Real> vector(a->Rows() * b->Cols(), kUndefined);
  vector.CopyRowsFromMat(product);
  writer->Write(key, SpanOf(vector));
}

}  // namespace

int Main(int argc, char** argv) {
  ParseOptions options(kUsage, VersionText());
  FileOptions files = FileOptions::ForRewriting(ArrayReadOptions::kAny);
  bool transpose_a = false, transpose_b = false;
  double scale = 1;
  std::string use_gpu = "optional";
  files.Register(&options);
  options.Register("transpose-a", &transpose_a, "Use the transpose of A");
  options.Register("transpose-b", &transpose_b, "Use the transpose of B");
  options.Register("scale", &scale, "Multiply the product by this");
  options.Register("use-gpu", &use_gpu,
                   "yes, no, optional or wait; the last bits depend on it, unless --repeatable");
  ReadWithRepeatable(&options, argc, argv);
  if (!HasArguments(options, 3)) return 1;

  const std::string name_a = options.GetArg(1), name_b = options.GetArg(2);
  Factor a(transpose_a, false, !IsTableSpecifier(name_a)),
      b(transpose_b, true, !IsTableSpecifier(name_b));
  CheckSameKind(LeadingName(name_a, name_b), options.GetArg(3));
  ArrayWriter writer(options.GetArg(3), files.write);
  bool is_first = true;
  const auto multiply = [&](const std::string& key, const StoredArray& first,
                            const StoredArray& second) {
    a.Set(&first);
    b.Set(&second);
    if (a.Cols() == 0 || b.Rows() == 0)
      CUMATRIX_THROW << EntryPrefix(key) << "a factor has no elements";
    if (a.Cols() != b.Rows()) {
      CUMATRIX_THROW << EntryPrefix(key) << "cannot multiply " << a.Size() << " (" << Quoted(name_a)
                     << ") by " << b.Size() << " (" << Quoted(name_b)
                     << "); see --transpose-a and --transpose-b";
    }
    WithContext([&] { return EntryPrefix(key) + Quoted(name_b); },
                [&] { b.FollowInnerNames(a.InnerNames()); });
    if (std::exchange(is_first, false)) {
      if (a.IsVector() != b.IsVector()) KeepFromOutputs(a.IsVector() ? name_b : name_a);
      CuDevice::Instantiate().SelectGpuId(use_gpu);
    }
    const bool in_double =
        files.NeedsDouble(a.Array(), writer) || files.NeedsDouble(b.Array(), writer);
    (in_double ? WriteProduct<double> : WriteProduct<float>)(key, scale, &a, &b, &writer);
  };
  const int64 count = VisitPairs(name_a, name_b, files.ReadingOperands(), multiply);
  writer.Close();
  KALDI_LOG << "Wrote " << Counted(count, "product");
  return 0;
}

}  // namespace kaldi::tool
