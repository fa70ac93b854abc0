#include "bin/support/formula-arrays.h"

#include "base/number-text.h"
#include "cudamatrix/expr/expr-lib.h"
#include "cudamatrix/expr/text/syntax.h"
#include "util/array-names.h"
#include "util/formats/raw-array.h"

namespace kaldi::tool {

using namespace internal;

namespace {

using fusion::Builtin;

std::vector<int64> AfterFirst(const std::vector<int64>& shape) {
  return {shape.begin() + 1, shape.end()};
}

/// That is how a vector is written.
bool IsColumnOfText(const StoredArray& array) {
  return (array.format == FileFormat::kCsv || array.format == FileFormat::kTsv) &&
         array.NumCols() == 1;
}

bool Calls(const expr::Formula& formula, std::initializer_list<std::string_view> names) {
  return std::ranges::any_of(SyntaxOf(formula).items, [&](const fusion::Item& item) {
    return item.builtin != nullptr && std::ranges::count(names, item.builtin->name) > 0;
  });
}

/// Whether it would mean the same if its matrices' columns were further axes.
bool SuitsManyAxes(const expr::Formula& formula) {
  const std::vector<fusion::Item>& items = SyntaxOf(formula).items;
  return std::ranges::all_of(items, [&](const fusion::Item& item) {
    if (item.builtin == nullptr) return true;
    if (item.builtin->kind != Builtin::kTotal || item.arguments[1] < 0)
      return item.builtin->kind != Builtin::kOfTwoAxes;
    const fusion::Item& axis = items[item.arguments[1]];
    return axis.builtin == nullptr && axis.name < 0 && axis.number == 0;
  });
}

}  // namespace

std::vector<int64> ShapeAsOperand(const StoredArray& array) {
  return IsColumnOfText(array) ? std::vector<int64>{array.NumRows()} : array.shape;
}

FormulaArrays::FormulaArrays(const expr::Formula& formula, std::vector<NamedArray> arrays,
                             bool in_double)
    : arrays_(std::move(arrays)) {
  for (auto& [name, array] : arrays_) {
    if (array->shape.size() > std::max<size_t>(2, long_shape_.size())) long_shape_ = array->shape;
    if (in_double || !array->IsDouble()) continue;
    array = &copies_.emplace_back(*array);
    WithContext(name, [&] { copies_.back().As<float>(); });
  }
  if (!long_shape_.empty()) CheckManyAxes(formula);
  if (!Calls(formula, {".[:, None]", ".[None, :]"})) CheckColumns();
  MatchNames();
}

void FormulaArrays::MatchNames() {
  Names columns, rows;
  const auto follow = [&](NamedArray& given, const Names& across, const Names& down) {
    auto reordered = WithContext(
        given.name, [&] { return Reordered(*given.array, across, down, OtherNames::kGoByPlace); });
    if (reordered) given.array = &copies_.emplace_back(*std::move(reordered));
  };
  for (NamedArray& given : arrays_) {
    follow(given, columns, rows);
    if (given.array->column_names.size() > columns.size()) columns = given.array->column_names;
    if (given.array->row_names.size() > rows.size()) rows = given.array->row_names;
  }
  for (NamedArray& given : arrays_) {
    if (IsColumnOfText(*given.array)) follow(given, {}, columns);
  }
}

void FormulaArrays::CheckManyAxes(const expr::Formula& formula) const {
  const std::string beside = "beside an array of " + ShapeText(long_shape_) + " values, ";
  if (!SuitsManyAxes(formula))
    CUMATRIX_THROW << beside << "a formula may use no axis but axis=0, and no transpose or column";
  for (const auto& [name, array] : arrays_) {
    if (array->shape == long_shape_ || array->shape == AfterFirst(long_shape_) ||
        int64{array->NumRows()} * array->NumCols() == 1) {
      continue;
    }
    CUMATRIX_THROW << beside << name << " must have that shape, or be "
                   << ShapeText(AfterFirst(long_shape_)) << " or one number, and it is "
                   << array->ShapeText();
  }
}

// A vector counts as a row, which one who sees a column in the file may not expect.
void FormulaArrays::CheckColumns() const {
  for (const auto& [name, column] : arrays_) {
    const int64 length = column->NumRows();
    if (!IsColumnOfText(*column) || length == 1) continue;
    for (const auto& [other_name, other] : arrays_) {
      const std::vector<int64> shape = ShapeAsOperand(*other);
      if (shape != std::vector<int64>{length, length} && shape != std::vector<int64>{length, 1})
        continue;
      CUMATRIX_THROW << name << " could go with the rows or the columns of " << other_name
                     << "; write " << name << "[:, None] for a value in each row, or " << name
                     << "[None, :] for one in each column";
    }
  }
}

expr::Shape FormulaArrays::ShapeOf(const StoredArray& array) const {
  const std::vector<int64> axes = ShapeAsOperand(array);
  const int64 size = int64{array.NumRows()} * array.NumCols();
  expr::Shape shape(array.NumRows(), array.NumCols());
  if (axes.empty()) {
    shape = {};
  } else if (axes.size() == 1 || (!long_shape_.empty() && axes != long_shape_)) {
    shape = size;
  } else if (axes.size() == 2) {
    shape = {axes[0], axes[1]};
  }
  return shape;
}

void FormulaArrays::AddTo(expr::Bindings* bindings) {
  const auto view_of = [&]<class Real>(const Matrix<Real>& matrix) -> expr::View {
    if (!CuDevice::Instantiate().Enabled()) return matrix;
    return std::get<CuMatrix<Real>>(on_gpu_.emplace_back(CuMatrix<Real>(matrix)));
  };
  for (const auto& [name, array] : arrays_) {
    const expr::Expr values = std::visit(view_of, array->values).Reshaped(ShapeOf(*array));
    (*bindings)[name] = array->element_type == "bool" ? values != 0 : values;
  }
}

std::vector<int64> FormulaArrays::ShapeInFile(const expr::Shape& result) const {
  if (result.rank == 0) return {};
  std::vector<int64> shape{result.cols};
  if (!long_shape_.empty() && result.cols == ExtentOf(long_shape_).cols) {
    shape = AfterFirst(long_shape_);
  } else if (!long_shape_.empty() && result.Size() == 1) {
    shape.assign(long_shape_.size() - 1, 1);
  }
  if (result.rank == 2) shape.insert(shape.begin(), result.rows);
  return shape;
}

bool FormulaArrays::HasNan() const {
  return std::ranges::any_of(arrays_, [&](const NamedArray& given) {
    const expr::View view =
        std::visit([](const auto& all) { return expr::View(all); }, given.array->values);
    return expr::EvaluateNumber(expr::Any(expr::IsNan(view))) != 0;
  });
}

}  // namespace kaldi::tool
