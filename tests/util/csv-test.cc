#include <random>

#include "tests/support/support.h"
#include "util/common-utils.h"

namespace kaldi::test {
namespace {

class Csv : public testing::Test {
 protected:
  void SetUp() override {
    old_handler =
        SetLogHandler([](const LogMessageEnvelope&, const char* text) { logged += text; });
  }
  void TearDown() override { SetLogHandler(old_handler); }

  /// The matrix as "1 2|3 4", after any warning; or the error.
  std::string Read(const std::string& text, const std::string& option = "") {
    ParseOptions parser("");
    ArrayReadOptions options;
    options.Register(&parser);
    const char* words[] = {"", "--print-args=false", option.c_str()};
    parser.Read(option.empty() ? 2 : 3, words);
    WriteFile(folder / "in", text);
    logged.clear();
    try {
      const Matrix<double> matrix = ReadArray(folder / "in", options).As<double>();
      std::ostringstream shown(logged.empty() ? "" : "warning " + logged + ": ", std::ios::ate);
      for (int32 r = 0; r < matrix.NumRows(); ++r) {
        for (int32 c = 0; c < matrix.NumCols(); ++c)
          shown << (c > 0 ? " " : r > 0 ? "|" : "") << matrix(r, c);
      }
      return shown.str();
    } catch (const KaldiFatalError& error) {
      return std::string("error ") + error.what();
    }
  }

  static inline std::string logged;
  LogHandler old_handler = nullptr;
  TempFolder folder;
};

TEST_F(Csv, ReadsLikeTheCleanFile) {
  for (const char* text : {"1.5,-2\n1234.5,4\n",
                           "1.5, -2\r1234.5 ,4",
                           "1.5\t-2\t\r\n1.2345e3\t+4\t\r\n",
                           "  1.5   -2 \n\n\t1234.5\t4\n\n",
                           "1,5;-2;\n1234,5;4;\n",
                           "1,5 -2\n1234,5 4\n",
                           "\"1,5\",\"-2\"\n\"1.234,5\",\"4\"\n",
                           "1.5,\u22122\n\"1,234.5\",4\n",
                           "1,5;-2\n1 234,5;4\n",
                           "1,5;-2\n1\240234,5;4\n",
                           "1.5;-2\n1'234.5;4\n",
                           "sep=|\n1.5|-2\n1234.5|4\n",
                           "\xEF\xBB\xBFx,y\n1.5,-2\n1234.5,4\n",
                           "\"x, \"\"m\"\"\",\"y\n(kg)\"\n1.5,-2\n1234.5,4\n",
                           "Report 2024,\n,\nx,y\n1.5,-2\n1234.5,4\n",
                           "Sales, 2024\n\nx,y\n1.5,-2\n1234.5,4\n",
                           "A 5\" title; with, much\n\nx;y\n1,5;-2\n1234,5;4\n",
                           "Results of run 5\nx y\n1.5 -2\n1234.5 4\n",
                           "[mm],[1/s]\n1.5,-2\n1234.5,4\n",
                           "time [s],100Hz\n1.5,-2\n1234.5,4\n",
                           "true,pred\n1.5,-2\n1234.5,4\n",
                           "# 2 2\n1.5 -2\n# more\n1234.5 4\n",
                           ",x,y\n0,1.5,-2.0\n1,1234.5,4.0\n",
                           ",0,1\n7,1.5,-2.0\n3,1234.5,4.0\n",
                           "\tx\ty\nrun 1\t1.5\t-2\nrun 2\t1234.5\t4\n",
                           "Unnamed: 0,0,1\n0,1.5,-2.0\n1,1234.5,4.0\n",
                           "\"\";\"x\";\"y\"\n\"1\";1,5;-2\n\"2\";1234,5;4\n"}) {
    EXPECT_EQ(Read(text), "1.5 -2|1234.5 4") << text;
  }
  std::string little = "\xFF\xFE", big = "\xFE\xFF";
  for (const char16_t unit : std::u16string(u"\U0001F600\t\u00B5\r\n1\t2\r\n")) {
    little += {static_cast<char>(unit), static_cast<char>(unit >> 8)};
    big += {static_cast<char>(unit >> 8), static_cast<char>(unit)};
  }
  EXPECT_EQ(Read(little) + '|' + Read(big), "1 2|1 2");
  EXPECT_TRUE(Mentions(Read(little + 'x'), {"error", "cut off"}));
  EXPECT_TRUE(Mentions(Read(little.substr(20)), {"error", "byte-order mark"}));
  EXPECT_EQ(Read("1,2\n3,4\n"), "1 2|3 4");
  EXPECT_EQ(Read("100,200,300"), "100 200 300");
  // Whole numbers at the top that are like the rest are data.
  EXPECT_EQ(Read("0,1\n1,0"), "0 1|1 0");
  EXPECT_EQ(Read("0\n0.5\n1"), "0|0.5|1");
  EXPECT_EQ(Read("1,2\n1.5,3\n2,4.5"), "1 2|1.5 3|2 4.5");
  EXPECT_EQ(Read("2000\n3500\n1200"), "2000|3500|1200");
  EXPECT_EQ(Read("2019\n2020"), "2019|2020");
  EXPECT_EQ(Read("2019,1.5\n2020,3"), "2019 1.5|2020 3");
  EXPECT_EQ(Read("\n1\r\r\n2\r\r\n\n"), "1|2");
  EXPECT_EQ(Read("Run 7\n1\n2\n"), "1|2");
  EXPECT_EQ(Read(",,Title\n1,2,3\n"), "1 2 3");
  EXPECT_EQ(Read("True,-INF\nnan,FALSE"), "1 -inf|nan 0");
}

TEST_F(Csv, ErrorsGiveTheLineAndTheCauseAndTheirAdviceWorks) {
  const struct {
    const char *text, *error, *option, *result;
  } cases[] = {
      {"1,2,3\n\n4,,6", "line 3, column 2: the cell is empty", "--csv-empty=nan", "1 2 3|4 nan 6"},
      {"1,2,\n4,5,6", "line 1, column 3: the cell is empty", "--csv-empty=0", "1 2 0|4 5 6"},
      {"a\tb\n1\t\n", "line 2, column 2: the cell is empty", "--csv-empty=0", "1 0"},
      {",2,3\n4,5,6", "line 1, column 1: the cell is empty", "--csv-empty=0", "0 2 3|4 5 6"},
      {"\"\"\n2.0\n", "line 1, column 1: the cell is empty", "--csv-empty=nan", "nan|2"},
      {"NA,NA\n1,2", "line 1, column 1: 'NA' marks a missing", "--csv-empty=nan", "nan nan|1 2"},
      {"1.234;2\n", "line 1: '1.234' could have decimals or", "--csv-decimal=comma", "1234 2"},
      {"1,234\t2\n", "line 1: '1,234' could have decimals or", "--csv-decimal=point", "1234 2"},
      {"0,5;1.234\n", "line 1, column 2: '1.234' does not fit", "--csv-decimal=comma", "0.5 1234"},
      {"x\n1,5\n2,5e-07\n", "line 2 could be 2 numbers or one", "--csv-separator=none",
       "1.5|2.5e-07"},
      {"x\n1 234,5\n", "line 2 could be 2 numbers or one", "--csv-separator=none", "1234.5"},
      {"1,5\n2,05\n", "line 2 could be 2 numbers or one", "--csv-separator=comma", "1 5|2 5"},
      {"1\n2,5\n", "line 2 has 2 values, but line 1 has 1", "--csv-separator=none", "1|2.5"},
      {"0,1,2\n0.5,1.0,2.0", "line 1, '0,1,2', may name", "--csv-header=true", "0.5 1 2"},
      {"0,1,2\n3,4,5", "may name the columns", "--csv-header=false", "0 1 2|3 4 5"},
      {"0\n1.5\n2.5", "may name the columns", "--csv-header=true", "1.5|2.5"},
      {"0,1\n7,0.5\n8,1.0", "may name the columns", "--csv-header=true", "7 0.5|8 1"},
      {"2019,2020\n1.5,3\n2,4.5", "may name the columns", "--csv-header=true", "1.5 3|2 4.5"},
      {"2021,2019,2020\n7,8,9", "may name the columns", "--csv-header=true", "7 8 9"},
      {"\"5\",\"2\"\n7,8", "may name the columns", "--csv-header=true", "7 8"},
      {"Sales\n2021;2020\n7;8", "line 2, '2021;2020', may name", "--csv-header=true", "7 8"},
      {"400,450\n0.5,1\n0.25,2", "may name the columns", "--csv-header=true", "0.5 1|0.25 2"},
      {"1,2,3\n.5,.6,.7\n.1,.2,.3", "may name", "--csv-header=true", "0.5 0.6 0.7|0.1 0.2 0.3"},
      {"a\n1\n\n3\n\n", "line 3 is empty", "--csv-empty=nan", "1|nan|3"},
      {"a\n \n\r\n3", "line 2 is empty", "--csv-empty=0", "0|0|3"},
      {"Title\nx\n2", "line 2, 'x', may be a header or a value", "--csv-skip=1", "2"},
      {"1\n\n3", "line 2 is empty", "--csv-empty=skip", "1|3"},
      {"1,2\n,\n3,4", "line 2 is empty", "--csv-empty=0", "1 2|0 0|3 4"},
      {",\n1,2\n,\n3,4", "line 1 is empty", "--csv-empty=skip", "1 2|3 4"},
      {",a\n0.5,2", "column 1 has no name", "--csv-columns=1-", "0.5 2"},
      {"x\n0;7\n1;8", "line 1 has one name too few", "--csv-columns=2-", "7|8"},
      {"id,2020\n1,2", "line 1, column 1: 'id' is not a number", "--csv-header=true", "1 2"},
      {"One, two\n1,2,5\n", "line 2 has 3 values, but line 1 has 2", "--csv-skip=1", "1 2 5"},
      {"\"a\" \"b\"\n\"3\" 1 2\n", "line 1 has one name too few", "--csv-columns=2-", "1 2"},
      {"n,x,y\nab,1,2", "line 2, column 1: 'ab' is not a number", "--csv-columns=y,2", "2 1"},
      {",a,b\nid,m,s\n0,1,2", "only one leaves the first column", "--csv-columns=2-3", "1 2"},
      {"1,2,3,4,5\n1,2,3,4\n", "line 2 has 4 values, but line 1 has 5", nullptr, nullptr},
      {"1O,2\n3,4", "line 1, column 1: '1O' is not a number", nullptr, nullptr},
      {"$5,$6\n7,8", "line 1, column 1: '$5' is not a number", nullptr, nullptr},
      {"a,b\n1,2\n####,3\n", "line 3, column 1: '####' is not a number", nullptr, nullptr},
      {"\"a\r\nb\",c\n1,\"2\n3,4", "line 3, column 2: '\"2' is not", nullptr, nullptr},
      {"1,5;2.5", "line 1, column 2: '2.5' does not fit the decimal comma", nullptr, nullptr},
      {"1e999,2", "'1e999' is not a number in range", nullptr, nullptr},
      {"a,b\n", "no row of numbers up to line 1", nullptr, nullptr},
      {" \n", "the input is empty", nullptr, nullptr}};
  for (const auto& [text, error, option, result] : cases) {
    EXPECT_TRUE(Mentions(Read(text), {"error ", error})) << text;
    if (option == nullptr) continue;
    EXPECT_EQ(Read(text, option), result) << text;
  }
  EXPECT_TRUE(Mentions(Read("time,x\n1,2", "--csv-columns=tiem"), {"did you mean 'time'"}));
  EXPECT_TRUE(Mentions(Read("id,2019,2020\na,1,2", "--csv-columns=2-"), {"--csv-header"}));
  EXPECT_TRUE(Mentions(Read("1,2", "--csv-columns=3"), {"columns are 1 to 2"}));
}

TEST_F(Csv, LinesThatMoveNoNumberAreSkippedWithAWarning) {
  EXPECT_TRUE(Mentions(Read("1,2\n,\n,\n"), {"warning", "from line 2 to the end", ": 1 2"}));
  EXPECT_EQ(Read("1,2\n,\n", "--csv-empty=0"), "1 2|0 0");
  EXPECT_TRUE(Mentions(Read("x,y\nm,s\n1,2"), {"warning", "line 1 and line 2", ": 1 2"}));
}

TEST_F(Csv, WhatIsWrittenReadsBackExactly) {
  const std::vector<double> pool = {0,    -0.0, 1,     2,      5,       100,      234, 2019,
                                    2020, 0.5,  1.234, 1e-300, 1.0 / 3, INFINITY, NAN};
  std::mt19937 random(4);
  for (int i = 0; i < 1500; ++i) {
    Matrix<double> matrix(1 + random() % 6, 1 + random() % 3), read;
    for (int32 r = 0; r < matrix.NumRows(); ++r) {
      for (int32 c = 0; c < matrix.NumCols(); ++c)
        matrix(r, c) = r == 0 && i % 3 == 0 ? c : pool[random() % pool.size()];
    }
    const std::string name = folder / (i % 2 == 0 ? "a.csv" : "a.tsv");
    WriteKaldiObject(matrix, name, true);
    ReadKaldiObject(name, &read);
    ASSERT_EQ((std::ostringstream() << read).str(), (std::ostringstream() << matrix).str());
    std::filesystem::remove(name);  // Replacing a file waits for the disk.
  }
  WriteKaldiObject(AsMatrix(std::vector{1.0F, 0.1F, -3.0F, 4e20F}, 2), folder / "a.csv", true);
  EXPECT_EQ(ReadFile(folder / "a.csv"), "1,0.1\n-3,4e+20\n");
}

}  // namespace
}  // namespace kaldi::test
