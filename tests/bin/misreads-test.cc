// Input that could be taken for something else is read rightly, or refused with its true cause.
#include "tests/bin/tools.h"
#include "tests/support/sanitized.h"

namespace kaldi::test {
namespace {

std::string Foreign(const std::string& name) {
  return ParseOptions::Escape(FixturePath("foreign/" + name));
}

class Named : public Tools {
 protected:
  void SetUp() override {
    WriteFile(folder / "xy", "x,y\n1,100\n");
    WriteFile(folder / "yx", "Y,x\n100,1\n");
    WriteFile(folder / "xz", "x,z\n1,100\n");
    WriteFile(folder / "uv", "u,v\n1,0\n");
    WriteFile(folder / "plain", "5,6\n");
    WriteFile(folder / "ab", ",n\na,1\nb,100\n");
    WriteFile(folder / "ba", ",m\nb,100\na,1\n");
  }
  const std::string csv = " --output-format=csv ";
};

TEST_F(Named, SumsMatchColumnsAndRowsByName) {
  EXPECT_EQ(Printed("matrix-sum" + csv + "xy yx -"), "2,200\n");
  EXPECT_EQ(Printed("printf '# Run 1\\n# y x\\n100 1' | matrix-sum" + csv + "xy - -"), "2,200\n");
  EXPECT_EQ(Printed("matrix-sum" + csv + "plain xy yx -"), "7,206\n");
  EXPECT_EQ(Printed("matrix-sum" + csv + "ab ba -"), "2\n200\n");
  EXPECT_EQ(Printed("vector-sum" + csv + "xy yx -"), "2\n200\n");
  EXPECT_EQ(Printed("vector-sum" + csv + "ab ba -"), "2\n200\n");
  EXPECT_EQ(Printed("matrix-sum" + csv + "'scp:echo 1 xy; echo 2 yx |' -"), "2,200\n");
  EXPECT_EQ(Printed("matrix-sum 'scp:echo k xy |' 'scp:echo k yx |' ark,t:-"), "k  [\n  2 200 ]\n");
  EXPECT_EQ(Printed("matrix-sum" + csv + "--csv-skip=1 xy uv -"), "2,100\n");
  ExpectFailure("matrix-sum xy xz old", {"'xz'", "other names", "'y'"});
  ExpectFailure("matrix-sum xy uv old", {"'uv'", "other names", "--csv-skip"});
}

TEST_F(Named, ProductsAndParametersMatchThemTooUnlessTheyShareNone) {
  const std::string multiply = "matrix-multiply --use-gpu=no" + csv,
                    dot = "vector-dot --use-gpu=no ";
  EXPECT_EQ(Printed(dot + "xy yx; " + dot + "ab ba; " + dot + "xy uv"), "10001\n10001\n1\n");
  EXPECT_EQ(Printed(multiply + "--transpose-b xy yx -; " + multiply + "--transpose-a ab ba -"),
            "10001\n10001\n");
  ExpectFailure(dot + "xy xz", {"other names"});
  WriteFile(folder / "p", "y,x\n1,0\n");
  EXPECT_EQ(Printed("sample-binomial --use-gpu=no" + csv + "xy p -"), "0,100\n");
  EXPECT_EQ(Printed("rand-matrix --use-gpu=no --dist=binomial --n=xy --p=p" + csv + "-"),
            "0,100\n");
  EXPECT_TRUE(Mentions(Printed("pso-minimize --use-gpu=no --function=sphere --lower=xy --upper=yx"),
                       {"position: 1 100\n"}));
}

TEST_F(Named, AModelRemembersItsColumns) {
  std::string forward = "left foot,right\n", backward = "right,left foot\n";
  for (int i = 0; i < 20; ++i) forward += "1,0\n", backward += "0,1\n";
  WriteFile(folder / "forward", forward);
  WriteFile(folder / "backward", backward);
  const std::string options = " --use-gpu=no --seed=1 ", score = "rbm-loglike" + options + "m ";
  Printed("rbm-train" + options + "--hidden=2 --epochs=20 forward m");
  EXPECT_TRUE(Mentions(Printed(score + "forward"), {"log-likelihood: -0.0"}));
  EXPECT_EQ(Printed(score + "backward"), Printed(score + "forward"));
  for (const std::string& tool :
       {"rbm-train" + options + "--init=m --epochs=1 @ -",
        "rbm-sample" + options + "--sweeps=1 --means --init=@ m -",
        "rbm-train-cd1-frmshuff" + options + "--minibatch-size=4 m @ -"}) {
    const auto on = [&](const char* data) {
      return std::string(tool).replace(tool.find('@'), 1, data);
    };
    EXPECT_TRUE(Printed(on("backward")) == Printed(on("forward"))) << tool;
  }
  ExpectFailure(score + "uv", {"'uv'", "other names", "'left foot'"});
}

TEST_F(Tools, ASumLacksNoTerm) {
  WriteFile(folder / "both", "a [ 1 ] b [ 2 ]");
  WriteFile(folder / "one", "a [ 10 ]");
  WriteFile(folder / "wide", "a [ 10 ] b [ 20 30 ]");
  for (const std::string tool : {"matrix-sum", "vector-sum"}) {
    ExpectFailure(tool + " ark:both ark:one ark:old", {"'ark:one', entry 'b'", "absent", "ark,p:"});
    ExpectFailure(tool + " ark:both ark:wide ark:old", {"entry 'b'", "its size"});
    ExpectFailure(tool + " ark:wide old", {"entry 'b'", "its size"});
  }
  EXPECT_EQ(Printed("vector-sum ark:both ark,p:one ark,t:-"), "a  [ 11 ]\nb  [ 2 ]\n");
  EXPECT_EQ(Printed("echo 1,2 >m; matrix-sum --scale1=3 --scale2=-1 --output-format=csv m m m -"),
            "3,6\n");
  ExpectFailure("matrix-sum --scale1=2 --average m m old", {"--scale1", "--average"});
}

TEST_F(Tools, BinaryDoublesStayDoubles) {
  const std::vector<double> values = {16777217, 1e-60};
  const Matrix<double> matrix(AsMatrix(values, 2));
  WriteKaldiObject(matrix, folder / "m", true);
  WriteKaldiObject(Vector<double>(matrix.Row(0)), folder / "v", true);
  WriteKaldiObject(SparseMatrix<double>(matrix), folder / "sparse", true);
  for (const char* command :
       {"copy-matrix m y", "copy-feats m y", "copy-matrix sparse y",
        "matrix-sum --average m sparse y",
        "echo k m | copy-feats scp:- ark:a && matrix-sum ark:a y", "echo 1 | matrix-multiply - m y",
        "copy-vector v w && copy-vector w y.npy && mv y.npy y",
        "matrix-sum-rows m w && vector-sum w y.npy && mv y.npy y"}) {
    Printed(command);
    EXPECT_EQ(Values<double>("y"), values) << command;
  }
  for (const std::string tool : {"copy-matrix", "matrix-sum", "add-gauss-noise --stddev=0"}) {
    EXPECT_TRUE(Printed(tool + " --double=false m -").starts_with(std::string("\0BFM", 4))) << tool;
  }
}

TEST_F(Tools, MatrixMarketIsRead) {
  const std::pair<const char*, const char*> cases[] = {
      {"coordinate real general\n2 2 2\n1 2 5\n2 1 7\n", "0,5\n7,0\n"},
      {"Coordinate Integer General\r\n% a note\r\n\r\n 1\t3 2 \r\n1 3 5\r\n1 3 -1", "0,0,4\n"},
      {"coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", "1,1\n1,0\n"},
      {"coordinate real skew-symmetric\n2 2 1\n2 1 1e-60\n", "0,-1e-60\n1e-60,0\n"},
      {"array real general\n2 3\n6\n5\n4\n3\n2\n1\n", "6,4,2\n5,3,1\n"},
      {"array real symmetric\n2 2\n3\n2\n1\n", "3,2\n2,1\n"},
      {"array real skew-symmetric\n3 3\n1\n2\n3\n", "0,-1,-2\n1,0,-3\n2,3,0\n"}};
  for (const auto& [rest, matrix] : cases) {
    WriteFile(folder / "a", std::string("%%MatrixMarket matrix ") + rest);
    EXPECT_EQ(Printed("gzip <a | copy-matrix --output-format=csv - -"), matrix);
  }
  const std::pair<const char*, const char*> faults[] = {
      {"coordinate complex general\n1 1 1\n1 1 2 3\n", "'complex'"},
      {"coordinate real general\n2 2 2\n1 2 5\n", "cut off"},
      {"coordinate real general\n2 2 1\n1 2 5\n2 1 7\n", "line 4: more follows"},
      {"coordinate real general\n2 2 1\n0 2 5\n", "line 3: '0' is not a whole number from 1 to 2"},
      {"coordinate real symmetric\n2 3 0\n", "square"},
      {"array real general\n2000000000 2000000000\n1\n", "cut off"},
      {"coordinate real general\n90000 90000 1\n1 1 1\n", "too empty"}};
  for (const auto& [rest, cause] : faults) {
    WriteFile(folder / "a", std::string("%%MatrixMarket matrix ") + rest);
    ExpectFailure("copy-matrix a old", {"'a'", cause});
  }
}

TEST_F(Tools, AnotherFormatIsNamedAndNeverReadAsCsv) {
  const std::pair<const char*, const char*> texts[] = {
      {"# name: A\n# type: matrix\n# rows: 1\n 1 2\n\n# name: B\n# type: matrix\n 5 6\n", "Octave"},
      {"# Created by Octave 8.4.0, today\n# name: A\n", "Octave"},
      {"% iris\n\n@RELATION iris\n@ATTRIBUTE a REAL\n@ATTRIBUTE b REAL\n@DATA\n1,2\n", "ARFF"},
      {"Results\n%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 5\n", "must start"},
      {"P2\n# grey\n2 1\n9\n1 2\n", "Netpbm"},
      {"ply\nformat ascii 1.0\nend_header\n1 2 3\n", "PLY"},
      {"OFF\n1 0 0\n1 2 3\n", "OFF"},
      {"ncols   2\nnrows 1\ncellsize 5\n1 2\n", "ESRI"},
      {"{\n\"a\": [\n1,\n2\n]}", "JSON"},
      {"<?xml version=\"1.0\"?>\n1 2\n", "XML"}};
  for (const auto& [text, format] : texts) {
    WriteFile(folder / "a", text);
    ExpectFailure("copy-matrix a old", {"'a'", format});
    ExpectFailure("track-points a old", {"'a'", format});
  }
  EXPECT_EQ(Printed("printf 'P1\\n7\\n8\\n' | copy-matrix --output-format=csv - -"), "7\n8\n");
  EXPECT_EQ(Printed("printf 'off,on\\n7,8\\n' | copy-matrix --output-format=csv - -"), "7,8\n");

  for (const std::string tool : {"copy-feats ", "copy-feats --htk-in "}) {
    ExpectFailure(tool + Foreign("little-endian.htk") + " old", {"HTK", "little-endian order"});
    ExpectFailure(tool + Foreign("sound.wav") + " old", {"WAV audio"});
    ExpectFailure(tool + Foreign("arrays.npz") + " old", {".npz"});
    ExpectFailure(tool + Foreign("compressed.htk") + " old",
                  {tool.size() > 11 ? "compressed" : "--htk-in"});
  }
  ExpectFailure("copy-feats ark:" + Foreign("npy-entry.ark") + " ark:old",
                {"entry 'u'", "NumPy", "kaldiio"});
  ExpectFailure("copy-feats " + Foreign("npy-entry.ark") + ":2 old", {"NumPy", "kaldiio"});
  ExpectFailure("printf '1,caf\\351\\n2,3' | copy-matrix - old", {"'caf\\xe9'"});
}

TEST_F(Tools, ABombIsRefusedByName) {
  const std::string limit = kIsSanitized ? "" : "ulimit -v 700000; ";
  Printed("head -c 30000000 /dev/zero | tr '\\0' , | gzip -1 >commas");
  Printed("head -c 70000000 /dev/zero | tr '\\0' '\\n' | gzip -1 >blanks");
  ExpectFailure(limit + "copy-matrix commas old", {"'commas'", "limit"});
  ExpectFailure(limit + "track-points commas old", {"'commas'", "limit"});
  for (const char* command : {"matrix-dim blanks", "matrix-dim ark:blanks"})
    ExpectFailure(limit + command, {"'blanks'", "limit of 64 MiB"});
}

TEST_F(Tools, AProductEndsUnderALimitOnMemory) {
  if (kIsSanitized) GTEST_SKIP() << "sanitizers reserve terabytes";
  Printed("rand-matrix --use-gpu=no --dist=bernoulli --p=1 --rows=200 --cols=200 a");
  for (int limit = 100000; limit <= 700000; limit += 100000) {
    Printed("ulimit -v " + std::to_string(limit) +
            "; timeout 60 matrix-multiply --use-gpu=no a a b");
    EXPECT_EQ(Values<float>("b"), std::vector<float>(40000, 200)) << limit;
  }
}

TEST_F(Tools, DetectionsAreTrackedAsWhatTheyAre) {
  const std::string table = "id,t,row,col,area,mean\n10,0,2,1,3,4\n30,1,3,1,3,4\n";
  for (const char* above : {"", "Results\n", "Results,,,,,\n\n", "# ", "Run 7, day 2, cells\n"}) {
    WriteFile(folder / "a", above + table);
    ExpectFailure("track-points a old", {"has no column 'frame', only 'id,t,row,col,area,mean'"});
  }
  WriteFile(folder / "a",
            "1,-1,10,20,5,8,0.9,-1,-1,-1,0.1,0.2\n2,-1,11,20,5,8,0.9,-1,-1,-1,0.1,0.2\n");
  const std::string track = "track-points --use-gpu=no ",
                    tracks = "1,1,10,20,5,8,0.9,-1,-1,-1\n2,1,11,20,5,8,0.9,-1,-1,-1\n";
  EXPECT_EQ(Printed(track + "a -"), tracks);
  EXPECT_EQ(Printed("copy-matrix a a.npy && " + track + "a.npy -"), tracks);
  EXPECT_TRUE(Mentions(Printed(track + Foreign("mot.npy") + " -"), {"\n2,1,"}));
}

TEST_F(Tools, AssignLinearTakesEmptyAndLopsidedCosts) {
  const std::string assign = "assign-linear --use-gpu=no --json ";
  EXPECT_TRUE(Mentions(Printed(assign + Foreign("no-columns.npy")),
                       {R"("cost": 0, "assignment": [-1, -1, -1])"}));
  EXPECT_TRUE(Mentions(Printed("printf '6,3\\n1e18,1e18' | " + assign + "-"), {"[1, 0]"}));
}

TEST_F(Tools, DrawsStayInTheirRangeInANarrowerType) {
  const auto drawn = [&](const std::string& options) {
    Printed("rand-matrix --use-gpu=no --seed=50 --rows=100 --cols=100 " + options + " a.npy");
    const std::vector<double> values = Values<double>("a.npy");
    return std::pair(*std::min_element(values.begin(), values.end()),
                     *std::max_element(values.begin(), values.end()));
  };
  const std::string half = "--npy-type=float16 ";
  EXPECT_EQ(drawn(half).second, 1 - 0x1p-11);
  EXPECT_EQ(drawn(half + "--low=-1028 --high=-1024"), std::pair(-1027.0, -1025.0));
  EXPECT_EQ(drawn(half + "--high=2e-7"), std::pair(0x1p-24, 0x3p-24));
  EXPECT_EQ(drawn("--double --npy-type=float32 --low=16777216 --high=16777222"),
            std::pair(16777218.0, 16777220.0));
  EXPECT_EQ(drawn(half + "--dist=truncated-normal --mean=1026 --low=1024.2 --high=1027.8"),
            std::pair(1025.0, 1027.0));
  const std::string refused = "rand-matrix --seed=1 --rows=9 --cols=9 " + half;
  ExpectFailure(refused + "--low=1024 --high=1025 b.npy", {"no float16 lies between"});
  ExpectFailure(refused + "--dist=integer --high=9999 b.npy", {"float16 would round"});
  ExpectFailure("echo 9999 | sample-binomial " + half + "- 1 b.npy", {"would round the draw 9999"});
}

}  // namespace
}  // namespace kaldi::test
