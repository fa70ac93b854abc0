// Formulas on a GPU against the CPU, which the other tests hold to independent references.
#include <deque>
#include <numeric>
#include <random>

#include "cudamatrix/expr/types.h"
#include "tests/support/expressions.h"

namespace kaldi::test {
namespace {

using expr::Type;
using internal::fusion::BytesOf;

struct Case {
  const char *name, *formula;
  /// For each result: an operand, or y, or `rows`, `cols` or `one` for totals.
  std::vector<std::string> targets{"y"};
};

// x and z are matrices, t is a transposed one, and b and c are a row and a column.
const Case kCases[] = {
    {"Broadcasts", "x * b + c / z - 3 * row() + col() + arange(1)"},
    {"Gate", "sigmoid(x + b) * z + 0.1 * normal()"},
    {"InPlace", "x + z, x * z", {"z", "x"}},
    {"Transposes", "t.T * b + x - c"},
    {"TransposesAndDraws", "t.T + uniform()"},
    {"SeveralDraws", "normal(x, 2) * dropout_mask(0.2) + bernoulli(0.3) + exponential(abs(z))"},
    {"Samplers", "poisson(abs(x)) + gamma(abs(b), abs(c)) + binomial(9, 0.7) + integers(-2, 3)"},
    {"SamplersOfOperands", "truncated_normal(x, 1, b) + beta(2, z) + lognormal(c, 1)"},
    {"WholeRows", "multinomial(7, abs(x)) + categorical(abs(z))[:, None] + categorical(abs(b))"},
    {"SoftMax", "w = exp(x - max(x, axis=1, keepdims=True)); w / sum(w, 1, keepdims=True)", {"x"}},
    {"LayerNorm",
     "d = x * dropout_mask(0.1, size=x.shape); v = var(d, axis=1, keepdims=True)\n"
     "(d - mean(d, axis=1, keepdims=True)) / sqrt(v + 1) * b, v",
     {"y", "rows"}},
    {"RunningMeans",
     "m = 0.9 * c + mean(x, axis=1, keepdims=True) + uniform(size=c.shape) + row(); x - m, m",
     {"y", "c"}},
    {"Rows", "sum(x * b, axis=1), min(z + t.T, axis=1)[:, None]", {"rows", "c"}},
    {"Columns", "mean(x * c, axis=0), max(z, axis=0), x + z", {"cols", "b", "y"}},
    {"Standardised", "(x - mean(x, axis=0)) / std(x + normal(), axis=0)"},
    {"Everything", "sum(x * z + normal()) + min(x) + prod(1 + z / 1e4)", {"one"}},
    {"Powers",
     "u = abs(z); u^x + cbrt(x) + exp2(x) + expm1(x) + log(u) + log2(u) + log10(u) + log1p(u)"},
    {"Angles", "sin(x / z^9) + cos(x) + tan(z) + arcsin(z / 9) + arccos(z / 9) + arctan2(x, z)"},
    {"Curves",
     "sinh(x) + cosh(x) + tanh(x) + arcsinh(x) + arccosh(9 + z) + arctanh(z / 9) + erf(x) + "
     "erfc(z) + softplus(x) + logaddexp(x, z) + hypot(x, z)"},
    {"Wholes",
     "x % z + x // z + fmod(x, z^19) + floor(x) + ceil(z) + rint(x) + trunc(z) + sign(x) + "
     "copysign(nextafter(x, z), z) + where((x < z) | (x >= 1) & (z != 0), x, z)"}};

struct Setting {
  int32 rows, cols;
  /// Of each view within its row of memory, and what that has to spare.
  int32 offset, spare;
  RandOptions options;
  int64 first_element = 0;
  Type type = Type::kFloat, target_type = type;
};

/// Operands and targets on the selected device, each within a frame.
class Arrays {
 public:
  explicit Arrays(const Setting& setting) : setting_(setting) {
    const int32 rows = setting.rows, cols = setting.cols;
    for (const char* name : {"x", "z", "y"}) Add(name, {rows, cols});
    Add("t", {cols, rows});
    Add("c", {rows, 1});
    for (const auto& [name, length] :
         {std::pair{"b", cols}, {"cols", cols}, {"rows", rows}, {"one", 1}})
      Add(name, length);
  }

  /// All of their memory, and then the generator's state.
  std::vector<std::string> After(const Case& which) {
    const expr::Formula formula(which.formula);
    expr::Bindings bindings;
    for (const std::string& name : formula.FreeNames()) bindings[name] = views_.at(name);
    std::vector<expr::Assignment> assignments;
    for (const expr::Expr& result : formula.Results(bindings))
      assignments.push_back({views_.at(which.targets[assignments.size()]), result});
    CuRand<float> rand(setting_.options);
    rand.SetFirstElement(setting_.first_element);
    expr::Evaluate(assignments, &rand);
    std::vector<std::string> bytes;
    for (const CuArray<char>& frame : frames_)
      frame.CopyToHost(bytes.emplace_back(frame.Dim(), 0).data());
    std::ostringstream state;
    rand.Write(state, true);
    bytes.push_back(state.str());
    return bytes;
  }

 private:
  void Add(const std::string& name, const expr::Shape& shape) {
    const Type type = name.size() == 1 && name != "y" ? setting_.type : setting_.target_type;
    const int64 stride = shape.cols + setting_.spare, count = shape.rows * stride + 8;
    std::vector<char> bytes(count * BytesOf(type));
    CuRand<float> rand(frames_.size(), RandEngine::kPhilox);
    const Matrix<float> zero(1, 1);
    expr::Evaluate(expr::View(bytes.data(), type, count, count), zero + expr::Normal(0, 2), &rand);
    const char* first = frames_.emplace_back(bytes).Data() + setting_.offset * BytesOf(type);
    views_[name] = expr::View(first, type, shape, stride);
  }

  const Setting setting_;
  std::deque<CuArray<char>> frames_;
  std::map<std::string, expr::View> views_;
};

void ExpectSameOnBoth(const Case& which, const Setting& setting) {
  SelectCpu();
  const std::vector<std::string> wanted = Arrays(setting).After(which);
  SelectGpuOrSkip();
  const std::vector<std::string> got = Arrays(setting).After(which);
  for (size_t i = 0; i < got.size(); ++i) {
    ASSERT_TRUE(got[i] == wanted[i])
        << which.name << ": array " << i << " differs from byte "
        << std::ranges::mismatch(got[i], wanted[i]).in1 - got[i].begin() << ", at " << setting.rows
        << " x " << setting.cols << ", offset " << setting.offset << ", spare " << setting.spare
        << ", types " << static_cast<int>(setting.type) << " and "
        << static_cast<int>(setting.target_type) << ", " << RandEngineName(setting.options.engine)
        << ", " << setting.options.max_states << " states";
  }
}

class ExprOnGpu : public GpuTest, public testing::WithParamInterface<size_t> {};
INSTANTIATE_TEST_SUITE_P(, ExprOnGpu, testing::Range<size_t>(0, std::size(kCases)),
                         [](const auto& index) { return kCases[index.param].name; });

TEST_P(ExprOnGpu, GivesTheCpusBits) {
  const std::pair<int32, int32> shapes[] = {
      {2, 2},      {301, 3},    {77, 4},     {1031, 13}, {65, 16},   {19, 36},  {130, 128},
      {37, 257},   {9, 512},    {21, 513},   {70, 1500}, {3, 4096},  {5, 8193}, {3, 50257},
      {2, 131072}, {2, 131073}, {2, 600004}, {70001, 9}, {1100, 600}};
  int32 turn = 0;
  for (const auto& [rows, cols] : shapes) {
    for (const Type type : {Type::kFloat, Type::kDouble}) {
      for (const auto& [offset, spare] : {std::pair{0, 0}, {4, 4}, {1, 2}}) {
        Setting setting{rows, cols, offset, spare, {5, kEngines[++turn % 4 / 2]}, 0, type};
        if (setting.options.engine == RandEngine::kPhilox) {
          setting.first_element = turn % 3;
        } else if (turn % 5 == 0 && rows * cols < 100000) {
          setting.options.max_states = 1028;
        }
        if (!HasFailure()) ExpectSameOnBoth(kCases[GetParam()], setting);
      }
    }
  }
}

using ExprGpu = GpuTest;

TEST_F(ExprGpu, TakesOneRowOrOneColumn) {
  for (const Case& which : {kCases[1], kCases[9], kCases[13]}) {
    for (const auto& [rows, cols] : {std::pair{1, 1}, {1, 1001}, {1001, 1}})
      ExpectSameOnBoth(which, {rows, cols, 1, 2, {}});
  }
}

TEST_F(ExprGpu, ReadsAndWritesEveryType) {
  const Case which{"Types", "x / z * 300, max(x, axis=1), sum(z, axis=0)", {"y", "rows", "cols"}};
  for (int index = 0; index <= static_cast<int>(Type::kBFloat16); ++index) {
    const auto type = static_cast<Type>(index);
    for (const int32 offset : {0, 1}) ExpectSameOnBoth(which, {301, 68, offset, 0, {}, 0, type});
  }
}

TEST_F(ExprGpu, ConvertsEveryRealOf16Bits) {
  std::vector<uint16> all(1 << 16);
  std::iota(all.begin(), all.end(), 0);
  const auto results = [&](Type type) {
    CuArray<uint16> x(all), y(x.Dim());
    const expr::View from(x.Data(), type, x.Dim(), 0), to(y.Data(), type, x.Dim(), 0);
    std::vector<uint16> bits, joined;
    for (const double factor : {1.0, 1 + 0x1p-11, 1.5, 0.3}) {
      expr::Evaluate(to, expr::Expr(from) * factor);
      y.CopyToVec(&bits);
      joined.insert(joined.end(), bits.begin(), bits.end());
    }
    return joined;
  };
  const std::array on_gpu{results(Type::kFloat16), results(Type::kBFloat16)};
  SelectCpu();
  EXPECT_TRUE(on_gpu == (std::array{results(Type::kFloat16), results(Type::kBFloat16)}));
}

TEST_F(ExprGpu, TreatsSpecialValuesAsTheCpuDoes) {
  using Limits = std::numeric_limits<float>;
  std::vector<float> values{0,
                            1,
                            3,
                            1e-30F,
                            1e30F,
                            Limits::denorm_min(),
                            Limits::min(),
                            Limits::max(),
                            Limits::infinity(),
                            NAN};
  for (const float value : std::vector(values)) values.push_back(-value);
  const auto count = static_cast<int32>(values.size());
  const expr::Formula formula(
      "z = x.T; minimum(x, z), maximum(x, z), x / z, sqrt(x * z), x^z, x % z, sin(x + z), "
      "x / max(where(col() < row(), x, -0.0), axis=1, keepdims=True)");
  const auto results = [&] {
    CuMatrix<float> x(count, count), y(8 * count, count);
    x.CopyRowsFromVec(CuVector<float>(SubVector<float>(values.data(), count)));
    std::vector<expr::Assignment> assignments;
    for (const expr::Expr& result : formula.Results({{"x", x}})) {
      const auto first = static_cast<int32>(assignments.size()) * count;
      assignments.push_back({expr::View(y.RowRange(first, count)), result});
    }
    expr::Evaluate(assignments);
    return ValuesOf(y);
  };
  const std::vector<float> on_gpu = results();
  SelectCpu();
  EXPECT_TRUE(HaveSameBits(on_gpu, results()));
}

/// Numbers of every size, with a zero among each few.
template <class Real>
std::vector<Real> OfEverySize(int32 count, uint64 seed) {
  std::mt19937_64 words(seed);
  std::vector<Real> values(count);
  for (Real& value : values) {
    const auto bits = static_cast<portable::Bits<Real>>(words());
    value = bits % 8 == 0 ? std::copysign(Real{0}, std::bit_cast<Real>(bits))
                          : std::bit_cast<Real>(bits);
  }
  return values;
}

template <class Real>
void ExpectQuotientsAndRootsOfTheHardware() {
  constexpr int32 kRows = 2048, kCols = 260;
  std::vector<Real> x = OfEverySize<Real>(kRows * kCols, 1), y = OfEverySize<Real>(kRows, 2);
  // Neighbours of one size, so that some packs have no rare case.
  std::ranges::sort(x, {},
                    [](Real value) { return std::bit_cast<portable::Bits<Real>>(value) << 1; });
  const CuMatrix<Real> dividends(SubMatrix<Real>(x.data(), kRows, kCols, kCols));
  const CuMatrix<Real> divisors(SubMatrix<Real>(y.data(), kRows, 1, 1));
  CuMatrix<Real> results(kRows, kCols);
  const auto expect = [&](const std::string& formula, Real number, const auto& exact) {
    const expr::Bindings all{{"x", dividends}, {"y", divisors}, {"n", number}};
    expr::Evaluate(&results, expr::Formula(formula)(all));
    std::vector<Real> wanted(x.size());
    for (size_t i = 0; i < x.size(); ++i) {
      const Real value = exact(x[i], y[i / kCols]);
      wanted[i] = std::isnan(value) ? std::numeric_limits<Real>::quiet_NaN() : value;
    }
    EXPECT_TRUE(HaveSameBits(ValuesOf(results), wanted)) << formula << ", n = " << number;
  };
  expect("sqrt(x)", 0, [](Real a, Real /*b*/) { return std::sqrt(a); });
  expect("x / y", 0, std::divides<Real>());
  expect("x / max(where((col() == 7) | (x > inf), y, -inf), axis=1, keepdims=True)", 0,
         std::divides<Real>());
  for (const double number : {0.7, -3.0, 2 - 0x1p-23, 2 - 0x1p-52, 4e9, 3e-10, 1e-37, 1e119, 0.0})
    expect("x / n", number, [&](Real a, Real /*b*/) { return a / static_cast<Real>(number); });
}

TEST_F(ExprGpu, DividesAndTakesRootsAsIeeeDoes) {
  ExpectQuotientsAndRootsOfTheHardware<float>();
  ExpectQuotientsAndRootsOfTheHardware<double>();
}

TEST_F(ExprGpu, RunsFormulasTooLongToCompile) {
  std::string text = "y = x";
  for (int i = 0; i < 8; ++i) {
    text += "; y = y / 99";
    for (int term = 0; term < 100; ++term) text += " + x * " + std::to_string(i + term);
  }
  text += "; y - max(y, axis=1, keepdims=True)";
  ExpectSameOnBoth({"Long", text.c_str()}, {33, 65, 0, 0, {}});
}

TEST_F(ExprGpu, GivesNumbersAndRefusesMixedDevices) {
  CuMatrix<float> x(3, 5);
  x.Set(2);
  EXPECT_EQ(EvaluateNumber(expr::Sum(x)), 30);
  const Matrix<float> on_host(3, 5);
  EXPECT_TRUE(FailsWith([&] { expr::Evaluate(&x, expr::Expr(on_host) + 1); }, {"mixed devices"}));
  EXPECT_EQ(EvaluateNumber(expr::Sum(on_host)), 0);
}

// Neither is stored, and both pass what 32 bits can count.
TEST_F(ExprGpu, TotalsVastShapes) {
  constexpr int64 kCount = 5'000'000'001;
  EXPECT_EQ(EvaluateNumber(Sum(expr::Arange(kCount) >= kCount - 7)), 7);
  const expr::Expr places = AsColumn(expr::Arange(70001)) * 70003 + expr::Arange(70003);
  EXPECT_EQ(EvaluateNumber(Max(Min(places, expr::Axis(1)))), 70000.0 * 70003);
}

}  // namespace
}  // namespace kaldi::test
