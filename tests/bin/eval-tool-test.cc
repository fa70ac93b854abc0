#include "tests/bin/tools.h"
#include "util/array-files.h"

namespace kaldi::test {
namespace {

using Doubles = std::vector<double>;

class EvalTool : public Tools {
 protected:
  EvalTool() { WriteFile(folder / "in.csv", "a,b\n1,4\n9,-2\n"); }

  void Save(const std::string& name, const std::vector<int64>& shape, const Doubles& values) {
    const auto cols = static_cast<int32>(values.size() / (shape.size() > 1 ? shape[0] : 1));
    WriteArray({Matrix<double>(AsMatrix(values, cols)), shape, shape.size() == 1, {}, {}},
               folder / name);
  }
  void ExpectArray(const std::string& name, const std::vector<int64>& shape,
                   const Doubles& values) {
    StoredArray array = ReadArray(folder / name);
    EXPECT_EQ(array.shape, shape) << name;
    EXPECT_EQ(ValuesOf(array.As<double>()), values) << name;
  }
};

TEST_F(EvalTool, WorksOnFilesAndNumbers) {
  Printed("matrix-eval 'where(x > 0, sqrt(x), 0) - mean(x, axis=0)' x=in.csv out.npy");
  ExpectArray("out.npy", {2, 2}, {-4, 1, -2, -1});
  Printed("matrix-eval 'm = mean(x, axis=1); m, sum(x) * k' x=in.csv k=-0.5 m.npy s.npy");
  ExpectArray("m.npy", {2}, {2.5, 3.5});
  ExpectArray("s.npy", {}, {-6});
  EXPECT_EQ(Printed("matrix-eval --binary=false '-x * s' x=- s=s.npy - <m.npy"), " [ 15 21 ]\n");
  Printed("matrix-eval 'x + 1' x=m.npy m.npy");
  ExpectArray("m.npy", {2}, {3.5, 4.5});
  EXPECT_EQ(err.find("seed"), std::string::npos);
}

TEST_F(EvalTool, GivesTheSameOnAGpuWhateverItsCacheHolds) {
  SelectGpuOrSkip();
  SelectCpu();
  if (IsSkipped()) return;
  const std::string arguments = " --seed=3 --binary=false 'x + normal() - mean(x, 0)' x=in.csv -";
  const std::string wanted = Printed("matrix-eval" + arguments);
  const auto count_after = [&](const std::string& setting) {
    EXPECT_EQ(Printed(setting + " matrix-eval --use-gpu=yes" + arguments), wanted) << setting;
    return std::distance(std::filesystem::directory_iterator(folder / "cache/kernels"), {});
  };
  const int64 kernels = count_after("CUMATRIX_CACHE_DIR=cache");
  EXPECT_GT(kernels, 0);
  EXPECT_EQ(count_after("CUMATRIX_CACHE_DIR=cache"), kernels);
  for (const auto& entry : std::filesystem::directory_iterator(folder / "cache/kernels"))
    std::filesystem::resize_file(entry, entry.file_size() - 9);
  EXPECT_EQ(count_after("CUMATRIX_CACHE_DIR=cache"), kernels);
  EXPECT_EQ(count_after("CUMATRIX_CACHE_DIR=cache CUMATRIX_NO_NVRTC=1"), kernels);
  count_after("CUMATRIX_CACHE_DIR=in.csv/cache");
}

TEST_F(EvalTool, KeepsThePrecisionOfItsOperands) {
  const auto type_of = [&](const std::string& arguments) {
    Printed("matrix-eval " + arguments + " out.npy");
    return ReadArray(folder / "out.npy").element_type;
  };
  Printed("copy-matrix --double=false in.csv single.npy");
  EXPECT_EQ(type_of("'x / 3' x=single.npy"), "float32");
  EXPECT_EQ(type_of("'x / y' x=single.npy y=in.csv"), "float64");
  EXPECT_EQ(type_of("--double=false x x=in.csv"), "float32");
  EXPECT_EQ(type_of("--double 1/3"), "float64");
  ExpectArray("out.npy", {}, {1.0 / 3});
  EXPECT_EQ(type_of("--npy-type=int8 'x / 2' x=in.csv"), "int8");
  ExpectArray("out.npy", {2, 2}, {0, 2, 4, -1});
  EXPECT_EQ(type_of("--npy-type=bool 'x > 1' x=in.csv"), "bool");
  EXPECT_EQ(Printed("matrix-eval --output-format=csv '~m' m=out.npy -"), "1,0\n0,1\n");
  ExpectFailure("matrix-eval --npy-type=uint8 --output-format=npy x x=in.csv old", {"uint8", "-2"});
  ExpectFailure("echo 1e300 | matrix-eval --double=false x x=- old", {"x: ", "float"});
}

TEST_F(EvalTool, DrawsWhatTheOtherToolsDo) {
  const std::string fill = Printed(
      "rand-matrix --use-gpu=no --seed=7 --engine=philox --dist=normal --rows=3 --cols=4 -");
  EXPECT_EQ(Printed("matrix-eval --seed=7 --engine=philox 'normal(size=(3, 4))' -"), fill);
  const std::string noisy =
      Printed("add-gauss-noise --use-gpu=no --seed=1 --stddev=0.5 " + features + " ark:-");
  EXPECT_EQ(Printed("matrix-eval --seed=1 'normal(x, 0.5)' x=" + features + " ark:-"), noisy);
  const std::string unseeded = Printed("matrix-eval 'uniform(size=9)' -");
  EXPECT_NE(Printed("matrix-eval 'uniform(size=9)' -"), unseeded);
  EXPECT_TRUE(Mentions(err, {"--seed="}));

  Printed("matrix-eval --seed=2 --npy-type=float16 'uniform(size=1e5)' u.npy");
  EXPECT_EQ(ReadArray(folder / "u.npy").As<double>().Max(), 1 - 0x1p-11);
  Printed(
      "matrix-eval --seed=2 --npy-type=uint8 --rounding=stochastic '0.25 + 0 * u' u=u.npy r.npy");
  EXPECT_NEAR(ReadArray(folder / "r.npy").As<double>().Sum(), 25000, 600);
}

TEST_F(EvalTool, MatchesTablesByKeyAndColumnsByName) {
  WriteFile(folder / "a.ark", "one [\n 1 2\n 3 4 ]\ntwo [\n 5 6 ]\n");
  WriteFile(folder / "b.ark", "two [ 10 10 ]\none [ 1 0 ]\n");
  WriteFile(folder / "s.csv", "2,3\n");
  EXPECT_EQ(Printed("matrix-eval 'sum(s * x * y, axis=1)' s=s.csv x=ark:a.ark y=ark:b.ark ark,t:-"),
            "one  [ 2 6 ]\ntwo  [ 280 ]\n");
  ExpectFailure("head -1 b.ark | matrix-eval x+y x=ark:a.ark y=ark:- ark:old", {"'one'", "absent"});
  ExpectFailure("matrix-eval x+y.T x=ark:a.ark y=ark:a.ark+ ark:old", {"a.ark+"});
  ExpectFailure("matrix-eval 'x + arange(3)' x=ark:a.ark ark:old",
                {"entry 'one'", "<HERE>+", "(2, 2)"});
  ExpectFailure("matrix-eval x x=ark:a.ark old", {"both be tables"});

  WriteFile(folder / "turned.csv", "b,a\n10,1\n");
  EXPECT_EQ(Printed("matrix-eval --output-format=csv x*y x=in.csv y=turned.csv -"),
            "1,40\n9,-20\n");
}

TEST_F(EvalTool, TakesArraysOfManyAxesWhereTheirMeaningIsClear) {
  Save("images.npy", {2, 1, 2}, {1, 2, 5, 8});
  Printed("matrix-eval 'm = mean(x, axis=0); m, x - m' x=images.npy m.npy y.npy");
  ExpectArray("m.npy", {1, 2}, {3, 5});
  ExpectArray("y.npy", {2, 1, 2}, {-2, -3, 2, 3});
  Printed("matrix-eval x*m x=images.npy m=m.npy y.npy");
  ExpectArray("y.npy", {2, 1, 2}, {3, 10, 15, 40});
  ExpectFailure("matrix-eval 'sum(x, axis=1)' x=images.npy old", {"2 x 1 x 2", "axis=0"});
  ExpectFailure("matrix-eval x+y x=images.npy y=in.csv old", {"y must have that shape"});
}

TEST_F(EvalTool, TakesOneColumnOfTextAsAVector) {
  const std::string eval = "matrix-eval --output-format=csv ";
  WriteFile(folder / "tall.csv", "a,b\n1,2\n3,4\n5,9\n");
  EXPECT_EQ(
      Printed(eval + "'mean(x, axis=0)' x=tall.csv m.csv && " + eval + "x-m x=tall.csv m=m.csv -"),
      "-2,-3\n0,-1\n2,4\n");
  ExpectFailure(eval + "x-m x=in.csv m=m.csv old", {"rows or the columns of x", "m[:, None]"});
  EXPECT_EQ(Printed(eval + "'x - m[:, None]' x=in.csv m=m.csv -"), "-2,1\n4,-7\n");
  EXPECT_EQ(Printed(eval + "2*m m=m.csv m.csv && cat m.csv"), "6\n10\n");
  WriteFile(folder / "named.csv", ",mean\nb,5\na,3\n");
  EXPECT_EQ(Printed(eval + "m-x m=named.csv x=tall.csv -"), "2,3\n0,1\n-2,-4\n");
}

TEST_F(EvalTool, RefusesWhatCouldBeAMistake) {
  Save("v.npy", {2}, {10, 20});
  ExpectFailure("matrix-eval 'x +' x=in.csv old", {"x +<HERE>", "expected a value"});
  ExpectFailure("matrix-eval x+y x=in.csv old", {"<HERE>y", "no value"});
  ExpectFailure("matrix-eval x x=in.csv z=in.csv old", {"no operand 'z'"});
  ExpectFailure("matrix-eval x x=in.csv x=1 old", {"'x' is given twice"});
  ExpectFailure("matrix-eval x + 1 x=in.csv old", {"'+' is not NAME=IN", "quotes"});
  ExpectFailure("matrix-eval x+y x=in.csv y=old", {"an OUT is missing"});
  ExpectFailure("matrix-eval 1,2 old", {"an OUT is missing", "2 results"});
  ExpectFailure("matrix-eval 1,2 old ./old", {"old"});
  ExpectFailure("matrix-eval 1,2 - -", {"standard output"});
  ExpectFailure("matrix-eval x+y x=- y=- old", {"only one of the inputs"});
  ExpectFailure("matrix-eval 'sum(v)' v=v.npy v.npy", {"v.npy"});
  ExpectArray("v.npy", {2}, {10, 20});
  ExpectFailure("matrix-eval --rounding=stochastic 1 old", {"--npy-type"});
  ExpectFailure("matrix-eval 'normal(size=(1e7, 1e7))' old", {"out of memory"});
  Printed("matrix-eval 'log(x)' x=in.csv y.npy");
  EXPECT_TRUE(Mentions(err, {"WARNING", "NaN for 1 element"}));
}

}  // namespace
}  // namespace kaldi::test
