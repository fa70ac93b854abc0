// Formulas as text, and the rules of shapes and targets. The right values are NumPy's.
#include "tests/support/expressions.h"

namespace kaldi::test {
namespace {

using expr::Formula;
using Doubles = std::vector<double>;

class Formulas : public testing::Test {
 protected:
  expr::Expr Of(const std::string& text) const {
    return Formula(text)(
        {{"x", expr::View(x).Reshaped({2, 3})}, {"v", v}, {"w", w}, {"none", none}});
  }
  void Expect(const std::string& text, expr::Shape shape, const Doubles& wanted) const {
    EXPECT_EQ(Of(text).ItsShape(), shape) << text;
    EXPECT_EQ(Evaluated<double>(Of(text)), wanted) << text;
  }
  void ExpectError(const std::string& text, std::initializer_list<std::string> parts) const {
    EXPECT_TRUE(FailsWith([&] { Of(text); }, parts)) << text;
  }

  const Doubles x{1, 2, 3, 4, 6, 8}, v{10, 20, 30}, w{1, -1}, none;
};

TEST_F(Formulas, PickElementsOfVectors) {
  Expect("v[0] + v[-1]", {}, {40});
  Expect("v[1:] - v[:-1]", 2, {10, 10});
  Expect("(arange(5) * 2)[3] + (v + col())[1]", {}, {27});
  Expect("(arange(5) * 2)[3]", {}, {6});
  Expect("v[:]", 3, v);
  Expect("v[-9:v.size - 1]", 2, {10, 20});
  Expect("v[1:2]", 1, {20});
  Expect("v[2:1]", 0, {});
  Expect("v[::2]", 2, {10, 30});
  Expect("v[::2][1]", {}, {30});
  Expect("arange(20)[1::3][1:6:2]", 3, {4, 10, 16});
  Expect("z = v - mean(v, keepdims=True); z[1:] * z[2]", 2, {0, 100});
  Expect("(v + col() + row())[1:]", 2, {21, 32});
  Expect("(v > 10)[1:] & (v < 30)[1:]", 2, {1, 0});
  Expect("v[:2][:, None] * v", {2, 3}, {100, 200, 300, 200, 400, 600});
  std::string doubled = "z = v;";
  for (int i = 0; i < 60; ++i) doubled += "z = z + z;";
  Expect(doubled + "z[1]", {}, {20 * 0x1p60});

  ExpectError("v[3]", {"v<HERE>[3]", "length 3", "count from 0"});
  ExpectError("v[-4]", {"index -4"});
  ExpectError("v[0.5]", {"an index must be a whole number"});
  ExpectError("v[w]", {"known beforehand"});
  ExpectError("v[]", {"expected a value"});
  ExpectError("v[::-1]", {"step", "1 or more"});
  ExpectError("x[0]", {"only from a vector", "(2, 3)"});
  ExpectError("x[0, 1]", {"one index or slice"});
  ExpectError("(v + normal())[1:]", {"from a draw"});
  ExpectError("sum(x, axis=0)[1:]", {"totals along an axis"});
  ExpectError("sum(x, axis=1)[0]", {"totals along an axis"});
}

CUMATRIX_DEVICE_SUITE(ExprSlices);

TEST_P(ExprSlices, ReadAnyPartOfTheirTarget) {
  Vector<float> start(1001);
  for (int32 i = 0; i < start.Dim(); ++i) start(i) = static_cast<float>(i * i);
  CuVector<float> v(start);
  CuSubVector<float> middle = v.Range(3, 500);
  expr::Evaluate(&middle,
                 expr::Slice(v, 1, 1001, 2) - expr::Slice(v, 2, 502) + expr::Element(v, 5));
  Vector<float> wanted(start);
  for (int32 i = 0; i < 500; ++i) wanted(3 + i) = start(1 + 2 * i) - start(2 + i) + 25;
  EXPECT_EQ(ValuesOf(v), ValuesOf(wanted));
}

TEST_F(Formulas, FollowPythonsPrecedence) {
  const std::pair<const char*, double> cases[] = {
      {"1 + 2 * 3", 7},
      {"7 - 2 - 1", 4},
      {"8 / 4 / 2", 1},
      {"-2 ** 2", -4},
      {"-2^2", -4},
      {"2 ** -1", 0.5},
      {"2 ^ 3 ^ 2", 512},
      {"2 * 3 ^ 2", 18},
      {"1 + 2 ^ 3", 9},
      {"--+3", 3},
      {"-7 // 2", -4},
      {"-7 % 3 * 2", 4},
      {"1 + 1 == 2", 1},
      {"3 > 2 > 1", 1},
      {"1 < 3 < 2", 0},
      {"True | True & False", 1},
      {"~(1 > 2) & (2 > 1)", 1},
      {"not 1 == 2", 1},
      {"1 or 0 and 0", 1},
      {".5 + 5. + 1e1 + 1E-1 * 10 + 1_000", 1016.5},
      {"2e+1-1", 19},
      {"np.floor(numpy.pi * e)", 8},
      {"round(2.5) + round(1.256, 2)", 3.26},
      {"round(1250, -2)", 1200},
      {"clip(5, None, 2) + clip(-5, min=-1) + relu(-2)", 1},
      {"logical_xor(2, 3)", 0},
      {"rad2deg(deg2rad(90)) + reciprocal(4)", 90.25},
      {"x.shape[0] + x.shape[-1] * x.size", 20},
      {"a = 2; a = a + 1\r\n\n# A note; (\nb = (a +\n 1); a * b;", 12},
      {"\xef\xbb\xbf"
       "1",
       1}};
  for (const auto& [text, value] : cases) Expect(text, {}, {value});
}

TEST_F(Formulas, BroadcastAndTotalAsNumPyDoes) {
  EXPECT_EQ(Evaluated<double>(Formula("arange(3) + arange(1)")()), (std::vector<double>{0, 1, 2}));
  Expect("x + v", {2, 3}, {11, 22, 33, 14, 26, 38});
  Expect("x * w[:, None]", {2, 3}, {1, 2, 3, -4, -6, -8});
  Expect("w[:, np.newaxis] * v[None, :]", {2, 3}, {10, 20, 30, -10, -20, -30});
  Expect("x.T * w", {3, 2}, {1, -4, 2, -6, 3, -8});
  Expect("v.T", 3, v);
  Expect("0 * x + 10 * row() + col()", {2, 3}, {0, 1, 2, 10, 11, 12});
  Expect("(0 * x + row()).T + arange(2)", {3, 2}, {0, 2, 0, 2, 0, 2});
  Expect("sum(x)", {}, {24});
  Expect("sum(x, axis=None, keepdims=True)", {1, 1}, {24});
  Expect("sum(x, 0)", 3, {5, 8, 11});
  Expect("mean(x, axis=-1)", 2, {2, 6});
  Expect("x.max(1, keepdims=True)", {2, 1}, {3, 8});
  Expect("min(x, axis=-2, keepdims=True)", {1, 3}, {1, 2, 3});
  Expect("prod(x, axis=1)", 2, {6, 192});
  Expect("sum(v, axis=0, keepdims=True)", 1, {60});
  Expect("sum(v[:, None], axis=0)", 1, {60});
  Expect("sum(v[:, None], axis=1)", 3, v);
  Expect("var(x, axis=0)", 3, {2.25, 4, 6.25});
  Expect("std(x, axis=1, ddof=1)", 2, {1, 2});
  Expect("any(x > 7, axis=1) + 2 * all(x > 2, axis=1)", 2, {0, 3});
  Expect("isnan(max(where(x == 6, nan, x), axis=0))", 3, {0, 1, 0});
  Expect("sum(none) + prod(none) + isnan(mean(none))", {}, {2});
  Expect("none * 2 + normal()", 0, {});
}

TEST_F(Formulas, PointAtWhatIsWrong) {
  ExpectError(" \n", {"the formula is empty"});
  ExpectError("x + * 2",
              {"character 5 of the formula, at 'x + <HERE>* 2': expected a value, not '*'"});
  ExpectError("(x + 1", {"<HERE>'", "')', not the end"});
  ExpectError("x + 1)", {"<HERE>)", "expected an operator"});
  ExpectError("x +\n1", {"the end of the line"});
  ExpectError("x\n- 1", {"<HERE>x", "needs parentheses"});
  ExpectError("sqr(x)", {"no function 'sqr'", "did you mean 'sqrt'?"});
  ExpectError("Exp(x)", {"did you mean 'exp'?"});
  ExpectError("1 + nome", {"<HERE>nome", "has no value", "did you mean 'none'?"});
  ExpectError("x + normal", {"normal(...)"});
  ExpectError("2x", {"'2x'", "a product needs its *"});
  ExpectError("1e999", {"not a number that a double can hold"});
  ExpectError("x \xe2\x88\x92 1", {"character 3", "ASCII"});
  ExpectError("x @ v", {"no matrix products"});
  ExpectError("x > 0 && x < 1", {"write and"});
  ExpectError("x > 0 & x < 1", {"<HERE>&", "parentheses"});
  ExpectError("1 if x else 0", {"where(condition, x, y)"});
  ExpectError("where(x = 1, 2, 3)", {"no name cannot follow"});
  ExpectError("x + 1 = 2", {"write =="});
  ExpectError("where(x, 1)", {"where needs 'y'"});
  ExpectError("exp(x, 1)", {"at most 1 argument"});
  ExpectError("sum(x, dim=1)", {"no parameter 'dim'", "axis"});
  ExpectError("sum(x, 0, axis=1)", {"'axis' twice"});
  ExpectError("sum(x, 0, True)", {"need their names"});
  ExpectError("max(x, 0)", {"maximum(x, y)", "max(x, axis=0)"});
  ExpectError("sum(x, axis=v)", {"axis must be one number"});
  ExpectError("sum(v, axis=1)", {"(3,) has no axis 1"});
  ExpectError("max(none)", {"no minimum or maximum"});
  ExpectError("x - mean(x, axis=1)", {"x <HERE>- mean", "(2, 3) and (2,)", "keepdims=True"});
  ExpectError("x[:, None]", {"only a vector"});
  ExpectError("x.shape + 1", {"a shape stands where a value is needed"});
  ExpectError("normal(size=(1, 2, 3))", {"at most two axes"});
  ExpectError("normal(size=2.5)", {"whole number"});
  ExpectError("None = 1", {"cannot be a name"});
  ExpectError("x, v", {"2 results"});
}

TEST_F(Formulas, StopAtTheirLimits) {
  const auto repeated = [](const std::string& text, int count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
  };
  Expect(repeated("(", 100) + "1" + repeated(")", 100), {}, {1});
  for (const char* opening : {"(", "-", "not ", "abs(", "2^"})
    ExpectError(repeated(opening, 9000) + "1", {"nested at most 100 deep", "..."});
  Expect("w" + repeated(" + w", 999), 2, {1000, -1000});
  ExpectError("w" + repeated("+w", 30000), {"at most 1000 operations deep"});
  ExpectError(repeated(" ", 65536) + "1", {"at most 65536 bytes"});
  ExpectError("normal(size=(2^30, 2^30))", {"2^48"});
  Expect("a = w" + repeated("; a = (a + a) / 2", 400), 2, w);
  EXPECT_TRUE(FailsWith([&] { Evaluated<double>(Of("v" + repeated(" + normal()", 33))); },
                        {"at most 32 draws"}));
  std::string wide = "0";
  for (int i = 0; i < 900; ++i) wide += " + exp(-abs(v - " + std::to_string(i) + "))";
  EXPECT_TRUE(FailsWith([&] { Evaluated<double>(Of(wide)); }, {"at most 4096 operations"}));
}

TEST_F(Formulas, ListTheirNamesAndResults) {
  const Formula formula("m = b * m + e; m, sin(m * pi)");
  EXPECT_EQ(formula.FreeNames(), (std::vector<std::string>{"b", "m", "e", "pi"}));
  Doubles m{1, 2}, sine(2);
  const std::vector<expr::Expr> results = formula.Results({{"b", 2}, {"m", m}, {"e", 0.5}});
  expr::Evaluate({{&m, results[0]}, {&sine, results[1]}});
  EXPECT_EQ(m, (Doubles{2.5, 4.5}));
  EXPECT_EQ(sine, (Doubles{1, 1}));
}

TEST(ExprTargets, TakeWhatFitsAndNothingElse) {
  using namespace expr;
  CuMatrix<float> x(2, 3), column(2, 1);
  CuVector<float> of_rows(2);
  Evaluate(&x, RowIndex() + ColumnIndex());
  Evaluate({{&of_rows, Sum(x, Axis(1), kKeepDims)}, {&column, 2 * Sum(x, Axis(1))}});
  EXPECT_EQ(ValuesOf(of_rows), (std::vector<float>{3, 6}));
  EXPECT_EQ(ValuesOf(column), (std::vector<float>{6, 12}));

  EXPECT_TRUE(FailsWith([&] { Evaluate(&of_rows, x); }, {"(2, 3) does not fit", "(2,)"}));
  EXPECT_TRUE(FailsWith([&] { Evaluate(&x, of_rows); }, {"does not fit"}));
  EXPECT_TRUE(FailsWith([&] { Evaluate({{&x, 1}, {View(x.Row(1)), 2}}); }, {"overlap"}));
  EXPECT_TRUE(FailsWith([&] { Evaluate(View(x.Data(), {2, 3}, 1), 1); }, {"share elements"}));
  EXPECT_TRUE(FailsWith([&] { EvaluateNumber(x); }, {"not one element"}));
  EXPECT_TRUE(FailsWith([&] { View(x.ColRange(0, 2)).Reshaped(4); }, {"gaps"}));
  EXPECT_TRUE(FailsWith([] { View(static_cast<float*>(nullptr), 4); }, {"null pointer"}));
  EXPECT_EQ(ValuesOf(x), (std::vector<float>{0, 1, 2, 1, 2, 3}));
}

TEST(ExprTargets, MayBeTheirOwnOperands) {
  using namespace expr;
  std::vector<float> a(2048, 1), b(2048, 2);
  Evaluate({{&a, b}, {&b, a}});
  EXPECT_EQ(a, std::vector<float>(2048, 2));
  EXPECT_EQ(b, std::vector<float>(2048, 1));

  std::vector<float> total(1);
  Evaluate({{&a, Expr(a) + 1}, {&total, Sum(a)}});
  EXPECT_EQ(total[0], 4096);

  Matrix<float> x(70, 70);
  Evaluate(&x, 100 * RowIndex() + ColumnIndex());
  const Matrix<float> turned(x, kTrans);
  Evaluate(&x, Transpose(x));
  EXPECT_EQ(ValuesOf(x), ValuesOf(turned));
}

}  // namespace
}  // namespace kaldi::test
