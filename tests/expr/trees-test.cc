// Random trees, against a reference that works out each node in full and has no plan.
#include <deque>
#include <random>

#include "tests/support/expressions.h"

namespace kaldi::test {
namespace {

using expr::Expr;
using Merge = double (*)(double, double);

double Folded(std::vector<double> list, Merge merge) {
  for (size_t half = std::bit_ceil(list.size()) / 2; half > 0; half /= 2) {
    for (size_t i = half; i < list.size(); ++i) list[i - half] = merge(list[i - half], list[i]);
    list.resize(half);
  }
  return list[0];
}

// These two follow the order that cudamatrix/expr/ops/totals.h describes.
template <class Real>
double TotalOfRow(const Real* values, int64 length, Merge merge) {
  std::vector<double> lanes(values, values + std::min<int64>(length, 1 << 19)), segments;
  for (int64 i = 1 << 19; i < length; ++i)
    lanes[i % (1 << 19)] = merge(lanes[i % (1 << 19)], values[i]);
  for (auto first = lanes.begin(); first < lanes.end(); first += 512)
    segments.push_back(Folded({first, first + std::min<int64>(512, lanes.end() - first)}, merge));
  return Folded(segments, merge);
}

template <class Real>
double TotalOfColumn(const Matrix<Real>& x, int32 col, Merge merge, double identity) {
  const int64 rows = x.NumRows(), cols = x.NumCols();
  int64 lines = 1;
  while (lines * cols < 256 && lines * 64 < rows) lines *= 2;
  const int64 bands = ((1 << 19) - 1) / (lines * cols) + 1;
  const int64 height = lines * std::max<int64>(64, (rows - 1) / (lines * bands) + 1);
  std::vector<double> partials(((rows - 1) / height + 1) * lines, identity);
  for (int32 row = 0; row < rows; ++row) {
    double& partial = partials[row / height * lines + row % lines];
    partial = merge(partial, x(row, col));
  }
  return Folded(partials, merge);
}

template <class Real>
class Trees {
 public:
  struct Tree {
    Expr expression;
    Matrix<Real> values;
  };

  Trees(uint64 seed, int32 rows, int32 cols, const RandOptions& options)
      : rand(options), reference(options), engine_(seed), sides_{1, rows, cols} {}

  int32 Pick(int32 count) { return static_cast<int32>(engine_() % count); }
  internal::Extent AnyShape() {
    const int32 rows = sides_[Pick(3)], cols = sides_[Pick(3)];
    return int64{rows} * cols > int64{sides_[1]} * sides_[2] ? internal::Extent{rows, 1}
                                                             : internal::Extent{rows, cols};
  }

  /// A view of that shape, which may be or overlap an earlier one.
  CuSubMatrix<Real> AnyView(int32 rows, int32 cols) {
    for (CuMatrix<Real>& whole : arrays_) {
      if (whole.NumRows() == rows + 1 && whole.NumCols() >= cols && Pick(3) > 0)
        return whole.Range(Pick(5) / 4, rows, 0, cols);
    }
    CuMatrix<Real>& whole = arrays_.emplace_back(rows + 1, cols + Pick(2) * 3, kUndefined);
    CuRand<Real>(engine_(), RandEngine::kPhilox).RandUniform(&whole, -2, 2);
    return whole.Range(0, rows, 0, cols);
  }

  const Tree& Grow(int32 rows, int32 cols, int depth) {
    if (Pick(4) == 0) {
      for (const Tree& tree : trees_) {
        if (tree.values.NumRows() == rows && tree.values.NumCols() == cols && Pick(3) == 0)
          return tree;
      }
    }
    return trees_.emplace_back(NewTree(rows, cols, depth));
  }

  CuRand<Real> rand, reference;

 private:
  template <class At>
  static Matrix<Real> Made(int32 rows, int32 cols, const At& at) {
    Matrix<Real> values(rows, cols, kUndefined);
    for (int32 row = 0; row < rows; ++row) {
      for (int32 col = 0; col < cols; ++col) values(row, col) = static_cast<Real>(at(row, col));
    }
    return values;
  }
  static Real At(const Tree& tree, int32 row, int32 col) {
    return tree.values(row % tree.values.NumRows(), col % tree.values.NumCols());
  }

  Tree NewTree(int32 rows, int32 cols, int depth) {
    const int32 kind = depth == 0 ? Pick(2) * Pick(2) : Pick(10);
    if (kind == 0) {
      const CuSubMatrix<Real> view = AnyView(rows, cols);
      return {view, Matrix<Real>(view)};
    }
    if (kind <= 2 && draws_++ < 30) return Drawn(rows, cols, depth);
    if (kind == 3) {
      const Tree& x = Grow(cols, rows, depth - 1);
      return {Transpose(x.expression), Matrix<Real>(x.values, kTrans)};
    }
    if (kind > 3 && kind < 8 && (rows == 1 || cols == 1)) return Totalled(rows, cols, depth);
    const bool splits = Pick(5) == 0;
    const Tree& x = Grow(rows, splits ? 1 : cols, std::max(depth - 1, 0));
    const Tree& y = Grow(splits || Pick(3) == 0 ? 1 : rows, splits || Pick(2) == 0 ? cols : 1,
                         std::max(depth - 1, 0));
    const Expr &a = x.expression, &b = y.expression;
    const int32 which = Pick(4);
    const Expr choices[] = {a + b, a * 0.75 - b, Where(a > b, a, 0.5 * b),
                            Clip(a * b, -3, 3) + Mod(expr::AsColumn(expr::Arange(rows)), 3)};
    return {choices[which], Made(rows, cols, [&](int32 row, int32 col) {
              const Real p = At(x, row, col), q = At(y, row, col);
              const Real results[] = {p + q, p * Real{0.75} - q, p > q ? p : q / 2,
                                      std::clamp<Real>(p * q, -3, 3) + static_cast<Real>(row % 3)};
              return results[which];
            })};
  }

  Tree Drawn(int32 rows, int32 cols, int depth) {
    const expr::Shape shape(rows, cols);
    Matrix<Real> values(rows, cols);
    if (const int32 which = depth == 0 ? Pick(2) : Pick(4); which < 2) {
      which == 0 ? reference.RandUniform(&values) : reference.RandGaussian(&values);
      return {which == 0 ? expr::Uniform(shape) : expr::Normal(shape), values};
    }
    const Tree& x = Grow(rows, Pick(2) == 0 ? cols : 1, depth - 1);
    const Matrix<Real> p = Made(rows, cols, [&](int32 row, int32 col) {
      return std::min<Real>(std::abs(At(x, row, col)), 0.5);
    });
    const Expr chance = Minimum(Abs(x.expression), 0.5);
    const bool is_count = Pick(2) == 0;
    is_count ? reference.RandBinomial(&values, 3, p) : reference.RandDropoutMask(&values, p);
    return {is_count ? Binomial(3, chance, shape) : DropoutMask(chance, shape), values};
  }

  Tree Totalled(int32 rows, int32 cols, int depth) {
    const auto other = [&](int32 side) { return side == sides_[1] ? sides_[2] : sides_[1]; };
    const bool is_all = rows == 1 && cols == 1;
    const Tree& x = Grow(rows == 1 ? other(cols) : rows,
                         is_all ? other(other(1)) : (cols == 1 ? other(rows) : cols), depth - 1);
    const int32 which = Pick(3);
    const Merge merges[] = {[](double a, double b) { return a + b; },
                            [](double a, double b) { return std::min(a, b); },
                            [](double a, double b) { return std::max(a, b); }};
    const double identities[] = {0, HUGE_VAL, -HUGE_VAL};
    const int64 count = SpanOf(x.values).Size() / (int64{rows} * cols);
    const auto total = std::array{expr::Mean, expr::Min, expr::Max}[which];
    return {total(x.expression, is_all ? expr::Axis() : expr::Axis(rows == 1 ? 0 : -1),
                  expr::kKeepDims),
            Made(rows, cols, [&](int32 row, int32 col) {
              return (cols == 1 ? TotalOfRow(x.values.Data() + row * count, count, merges[which])
                                : TotalOfColumn(x.values, col, merges[which], identities[which])) /
                     static_cast<double>(which == 0 ? count : 1);
            })};
  }

  std::mt19937_64 engine_;
  std::array<int32, 3> sides_;
  std::deque<CuMatrix<Real>> arrays_;
  std::deque<Tree> trees_;
  int draws_ = 0;
};

template <class Real>
void ExpectTreesAgree(uint64 seed, int32 rows, int32 cols, int depth) {
  SCOPED_TRACE(testing::Message() << "seed " << seed << ", " << rows << " x " << cols);
  const int64 states[] = {RandOptions::kDefaultMaxStates, RandOptions::kDefaultMaxStates, 1028};
  Trees<Real> trees(seed, rows, cols, {seed, kEngines[seed % 4 / 3], states[seed / 4 % 3]});
  std::vector<const typename Trees<Real>::Tree*> results;
  for (int32 count = 1 + trees.Pick(3); count > 0; --count) {
    const auto shape = trees.Pick(2) == 0 ? internal::Extent{rows, cols} : trees.AnyShape();
    results.push_back(
        &trees.Grow(static_cast<int32>(shape.rows), static_cast<int32>(shape.cols), depth));
  }
  std::deque<CuSubMatrix<Real>> targets;
  std::vector<expr::Assignment> assignments;
  for (const auto* result : results) {
    const auto is_taken = [&](const CuSubMatrix<Real>& other) {
      return &other != &targets.back() && internal::Overlap(SpanOf(other), SpanOf(targets.back()));
    };
    targets.push_back(trees.AnyView(result->values.NumRows(), result->values.NumCols()));
    while (std::ranges::any_of(targets, is_taken)) {
      targets.pop_back();
      targets.push_back(trees.AnyView(result->values.NumRows(), result->values.NumCols()));
    }
    assignments.push_back({&targets.back(), result->expression});
  }
  expr::Evaluate(assignments, &trees.rand);
  for (size_t r = 0; r < results.size(); ++r)
    ASSERT_TRUE(ValuesOf(targets[r]) == ValuesOf(results[r]->values)) << "result " << r;
  std::ostringstream after, wanted;
  trees.rand.Write(after, true);
  trees.reference.Write(wanted, true);
  ASSERT_TRUE(after.str() == wanted.str()) << "the generator's states";
}

void ExpectSmallTreesAgree(uint64 first, uint64 step, uint64 end) {
  const std::pair<int32, int32> shapes[] = {{3, 5},   {7, 7},   {2, 513}, {33, 64}, {130, 13},
                                            {600, 2}, {40, 40}, {9, 255}, {5, 2100}};
  for (uint64 seed = first; seed < end && !testing::Test::HasFailure(); seed += step) {
    const auto [rows, cols] = shapes[seed / 2 % std::size(shapes)];
    const auto depth = static_cast<int>(1 + seed / 7 % 5);
    (seed % 2 == 0 ? ExpectTreesAgree<double> : ExpectTreesAgree<float>)(seed / 2 + seed % 2 * 2000,
                                                                         rows, cols, depth);
  }
}

TEST(ExprTrees, GiveTheReferencesBitsAtSmallShapes) { ExpectSmallTreesAgree(0, 1, 4000); }

class ExprTreesOnGpu : public GpuTest, public testing::WithParamInterface<int> {};
INSTANTIATE_TEST_SUITE_P(, ExprTreesOnGpu, testing::Range(0, 16));

// Each tree needs kernels of its own, so there are fewer unless it runs without them.
TEST_P(ExprTreesOnGpu, GiveTheReferencesBits) {
  ExpectSmallTreesAgree(GetParam(), 17, std::getenv("CUMATRIX_NO_NVRTC") != nullptr ? 1700 : 136);
}

TEST(ExprTrees, GiveTheReferencesBitsAtLargeShapesOnAnyThreads) {
  const std::pair<int32, int32> shapes[] = {
      {2, 530001}, {180001, 3}, {771, 771}, {9, 70001}, {131, 4500}};
  const int32 before = GetNumCpuThreads();
  for (uint64 seed = 0; seed < 30 && !HasFailure(); ++seed) {
    SetNumCpuThreads(static_cast<int32>(1 + seed % 3));
    const auto [rows, cols] = shapes[seed % std::size(shapes)];
    ExpectTreesAgree<double>(seed, rows, cols, 3);
  }
  SetNumCpuThreads(before);
}

// Doubles of many sizes, so that any other order would round differently.
TEST(ExprTrees, TotalInTheirFixedOrder) {
  const Merge add = [](double a, double b) { return a + b; };
  std::vector<std::pair<int32, int32>> shapes{{2, 1100001}, {70000, 17}, {4200, 260}, {3, 16385}};
  for (int32 cols = 2; cols < 1100; cols += 1 + cols / 9)
    shapes.emplace_back(2 + 3000 / cols, cols);
  for (const auto& [rows, cols] : shapes) {
    Matrix<double> x(rows, cols);
    expr::Evaluate(&x, expr::Normal() * expr::LogNormal(0, 3));
    std::vector<double> of_rows(rows), of_columns(std::min(cols, 300));
    for (int32 row = 0; row < rows; ++row) of_rows[row] = TotalOfRow(x.RowData(row), cols, add);
    for (int32 col = 0; col < std::ssize(of_columns); ++col)
      of_columns[col] = TotalOfColumn(x, col, add, 0);
    SCOPED_TRACE(testing::Message() << rows << " x " << cols);
    EXPECT_TRUE(HaveSameBits(Evaluated<double>(Sum(x, expr::Axis(1))), of_rows));
    std::vector<double> got = Evaluated<double>(Sum(x, expr::Axis(0)));
    got.resize(of_columns.size());
    EXPECT_TRUE(HaveSameBits(got, of_columns));
    EXPECT_EQ(EvaluateNumber(expr::Sum(x)), TotalOfRow(x.Data(), int64{rows} * cols, add));
  }
}

}  // namespace
}  // namespace kaldi::test
