// The tools that copy, add, multiply, describe and draw.
#include <png.h>

#include "tests/bin/tools.h"

namespace kaldi::test {
namespace {

TEST_F(Tools, GiveKaldisBytesAndStatus) {
  // What a recipe adds where Kaldi would narrow doubles, or sum without a term.
  const std::pair<std::string, std::string> upgrades[] = {
      {" ark:dm.ark", " --double=false ark:dm.ark"},
      {"'scp:head", "'scp,p:head"},
      {"matrix-sum scp:- -", "matrix-sum scp,p:- -"},
      {"matrix-sum ark:fm.ark -", "matrix-sum ark,p:fm.ark -"},
      {"ark:1.ark ark:-", "ark:1.ark ark,p:-"},
      {"1 19a1b8d480aa", "0 19a1b8d480aa"},
      {"1 6e3252e85ae2", "0 6e3252e85ae2"}};
  std::string recorded = ReadFile(FixturePath("kaldi-tools.txt"));
  for (const auto& [before, after] : upgrades) {
    for (size_t at = 0; (at = recorded.find(before, at)) != std::string::npos; at += after.size())
      recorded.replace(at, before.size(), after);
  }
  WriteFile(folder / "recorded", recorded);
  EXPECT_EQ(Printed("CUMATRIX_ALLOW_PIPES=1 " +
                    ParseOptions::Escape(CUMATRIX_SOURCE_DIR "/tests/compat/record-tools") + ' ' +
                    ParseOptions::Escape(ToolFolder()) + " <recorded"),
            recorded);
}

TEST_F(Tools, DoublesSurviveEveryFormat) {
  const std::string exact = "0.1234567890123,2\n", to_csv = " && copy-matrix --output-format=csv ";
  WriteFile(folder / "a.csv", exact);
  EXPECT_EQ(Printed("copy-matrix a.csv a.npy.gz && copy-matrix a.npy.gz dm" + to_csv + "dm -"),
            exact);
  EXPECT_EQ(Printed("copy-feats --binary=false a.csv text" + to_csv + "text -"), exact);
  EXPECT_EQ(Printed("copy-matrix --double dm b" + to_csv + "b -"), exact);
  EXPECT_EQ(Printed("copy-matrix --double=false dm b" + to_csv + "b -"), "0.12345679,2\n");
  EXPECT_EQ(Printed("matrix-sum --average text a.csv b" + to_csv + "b -"), exact);
  EXPECT_EQ(Printed("matrix-sum-rows a.csv v && copy-vector --scale=2 v v.tsv && cat v.tsv"),
            "0.2469135780246\n4\n");
  EXPECT_EQ(
      Printed("echo k dm >in; echo k k.npy >to; copy-feats scp:in scp:to" + to_csv + "k.npy -"),
      exact);
  EXPECT_EQ(
      Printed("copy-vector " + ParseOptions::Escape("ark:" + FixturePath("int.ark")) + " ark,t:-"),
      "a  [ 1 -2 3 ]\nb  [ ]\n");
  EXPECT_EQ(Printed("add-gauss-noise --stddev=0 --use-gpu=no --output-format=csv a.csv -"), exact);
}

TEST_F(Tools, AFailureLeavesAnOutputThatIsAlsoTheInput) {
  const std::string whole = ReadFile(FixturePath("fm.ark"));
  WriteFile(folder / "cut", whole.substr(0, 1500));
  WriteFile(folder / "whole", whole);
  WriteFile(folder / "false",
            std::string("k \0BFM \4\xff\xff\xff\x7f\4\xff\xff\xff\x7f", 17) + "0123456789abc");
  ExpectFailure("copy-feats ark:cut ark:cut", {"'cut', entry 'e_40x7'", "cut off"});
  EXPECT_EQ(ReadFile(folder / "cut"), whole.substr(0, 1500));
  ExpectFailure("ulimit -f 1; copy-feats ark:whole ark,t:whole", {"File too large"});
  ExpectFailure("copy-feats 'ark:cat whole; exit 3 |' ark:whole", {"status 3"});
  ExpectFailure("matrix-sum ark:whole 'ark:cat whole; exit 3 |' ark:whole", {"status 3"});
  ExpectFailure("copy-feats --write-num-frames=ark:/dev/full --compress ark:whole ark:whole",
                {"No space"});
  ExpectFailure("copy-feats --write-num-frames=ark:whole ark:whole ark:whole", {"two outputs"});
  ExpectFailure("copy-feats --write-num-frames=ark,t:old ark:old ark:whole", {"would replace"});
  EXPECT_EQ(ReadFile(folder / "whole"), whole);
  ExpectFailure("copy-feats ark:false ark:old", {"after 3 of"});
  ExpectFailure("matrix-dim ark:whole >/dev/full", {"standard output", "No space"});
  ExpectFailure("copy-vector ark:whole ark:old", {"expected a vector, found a matrix"});
  ExpectFailure("echo 'k [ nan ]' | copy-feats --compress ark:- ark:old", {"entry 'k'", "NaN"});
  ExpectFailure("echo 1,2 | matrix-sum - 'echo 1 |' old", {"size is 1 x 1, not 1 x 2"});
  ExpectFailure("copy-matrix --binray=false whole old", {"did you mean --binary?"});
}

TEST_F(Tools, MatrixMultiplyTakesFilesVectorsAndTables) {
  WriteFile(folder / "a", "1,2,3\n4,5,6\n");
  WriteFile(folder / "t", "p [ 1 0 -1 ] q [ 0 1 0 ; 2 0 0 ]");
  WriteFile(folder / "u", "q [ 1 1 1 ] p [ 2 2 3 ]");
  const std::string tool = "matrix-multiply --use-gpu=no ", csv = tool + "--output-format=csv ";
  EXPECT_EQ(Printed(csv + "--transpose-b --scale=2 a a -"), "28,64\n64,154\n");
  EXPECT_EQ(Printed(csv + "--transpose-a 'a[:,0:0]' a -"), "17,22,27\n");
  EXPECT_EQ(Printed("echo 1,0,1 | copy-vector - v.npy && " + tool + "--binary=false a v.npy -"),
            " [ 4 10 ]\n");
  EXPECT_EQ(Printed(tool + "--transpose-b ark:t a ark,t:-"),
            "p  [\n  -2 -2 ]\nq  [\n  2 5 \n  2 8 ]\n");
  EXPECT_EQ(Printed(tool + "--transpose-b a ark:u ark,t:-"),
            "q  [\n  6 \n  15 ]\np  [\n  15 \n  36 ]\n");
  EXPECT_EQ(Printed(tool + "--transpose-b ark:t ark:u ark,t:-"),
            "p  [\n  -1 ]\nq  [\n  1 \n  2 ]\n");
  ExpectFailure(tool + "a a old", {"cannot multiply 2 x 3 ('a') by 2 x 3"});
  ExpectFailure(tool + "ark:t ark:/dev/null ark:old", {"entry 'p'", "absent"});
}

TEST_F(GpuTools, MultiplySmallIntegersAsTheCpuDoes) {
  ASSERT_EQ(
      Run("rand-matrix --seed=1 --dist=bernoulli --rows=1500 --cols=900 a.npy && matrix-sum-rows "
          "a.npy v.npy"),
      0);
  ExpectSameOnBothDevices("matrix-multiply",
                          "--transpose-b --output-format=npy --npy-order=F a.npy a.npy -");
  ExpectSameOnBothDevices("matrix-multiply", "--double --output-format=csv a.npy v.npy -");
  ExpectSameOnBothDevices("matrix-multiply",
                          "--transpose-a 'scp:echo j a.npy; echo k a.npy |' a.npy ark:-");
}

TEST_F(Tools, MatrixStatsAndDimReport) {
  WriteFile(folder / "t", "a [ 0 2 nan ] \"b [ 0 2 ; inf -inf ]");
  EXPECT_EQ(Printed("matrix-stats --json --bins=3 ark:t"),
            R"({"entries": 2, "shape": null, "rows": 3, "cols": null, "type": "text", "count": 7, )"
            R"("zeros": 2, "nan": 1, "inf": 2, "negative_inf": 1, "min": 0, "max": 2, "sum": 4, )"
            R"("mean": 1, "variance": 1, "stddev": 1, "skewness": 0, "excess_kurtosis": -2, )"
            R"("histogram": {"edges": [0, 1, 2, 3], "counts": [2, 0, 2]}})"
            "\n");
  EXPECT_TRUE(Mentions(
      Printed("echo 1,1,2 | matrix-stats --bins=2 -"),
      {"shape     1 x 3\n", "mean      1.333333\n", "[2, 3) 1 " + std::string(20, '#') + '\n'}));
  EXPECT_EQ(Printed("matrix-dim --json ark:t"),
            R"({"table": [{"key": "a", "rows": 1, "cols": 3, "shape": [1, 3]}, )"
            R"({"key": "\"b", "rows": 2, "cols": 2, "shape": [2, 2]}]})"
            "\n");
}

/// Each row of pixels as their green values.
std::vector<std::vector<int>> GreensOf(const std::string& png) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_memory(&image, png.data(), png.size()) == 0) return {};
  image.format = PNG_FORMAT_RGB;
  std::vector<uint8> bytes(PNG_IMAGE_SIZE(image));
  png_image_finish_read(&image, nullptr, bytes.data(), 0, nullptr);
  std::vector<std::vector<int>> rows(image.height);
  for (size_t i = 0; i < bytes.size() / 3; ++i) rows[i / image.width].push_back(bytes[3 * i + 1]);
  return rows;
}

TEST_F(Tools, MatrixPlotPutsEachValueInItsPlace) {
  using Rows = std::vector<std::vector<int>>;
  WriteFile(folder / "m", "0,10,2,inf\n4,nan,8,6\n");
  const std::string heat = "matrix-plot --legend=false --zoom=1 ";
  EXPECT_EQ(GreensOf(Printed(heat + "--colors=gray m -")),
            (Rows{{0, 255, 51, 255}, {102, 0, 204, 153}}));
  EXPECT_EQ(GreensOf(Printed(heat + "--colors=gray --min=2 --max=7 'm[1:1]' -")),
            (Rows{{102, 0, 255, 204}}));
  EXPECT_EQ(GreensOf(Printed("echo 'a [ 1 ] b [ -1 0 2 ]' | " + heat + "--key=b ark:- -")),
            (Rows{{160, 248, 16}}));
  const std::vector<int> line(7, 96);
  EXPECT_EQ(GreensOf(Printed("matrix-plot --tiles --zoom=1 m -")),
            (Rows{line, {96, 0, 255, 96, 102, 0, 96}, {96, 51, 255, 96, 204, 153, 96}, line}));
  const Rows tall = GreensOf(Printed("seq 4096 | " + heat + "--colors=gray - -"));
  ASSERT_EQ(tall.size(), 2048);
  EXPECT_EQ(tall[1024], std::vector{128});
  EXPECT_GT(GreensOf(Printed("matrix-plot --zoom=20 m -")).at(0).size(), 100);  // With its legend.
  ExpectFailure("matrix-plot --tile-size=3x2 m old", {"4 values", "3 x 2"});
  ExpectFailure("matrix-plot --zoom=9999 m old", {"limit is 16384"});
  ExpectFailure("matrix-plot m a.jpg", {".png"});
}

}  // namespace
}  // namespace kaldi::test
