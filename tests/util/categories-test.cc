#include "util/categories.h"

#include "tests/support/support.h"
#include "util/common-utils.h"

namespace kaldi::test {
namespace {

using namespace internal;

class Categories : public testing::Test {
 protected:
  void SetUp() override {
    logged.clear();
    old_handler =
        SetLogHandler([](const LogMessageEnvelope&, const char* text) { logged += text; });
    options.categories = ArrayReadOptions::kIfText;
  }
  void TearDown() override { SetLogHandler(old_handler); }

  StoredArray Load(const std::string& text, const std::string& range = "") {
    WriteFile(folder / name, text);
    return ReadArray(folder / name + range, options);
  }

  /// Such as "x y: a b|c d", or "numbers" if it has no symbols.
  static std::string Shown(StoredArray array) {
    if (array.alphabets.empty()) return "numbers";
    std::string shown;
    for (const std::string& column : array.column_names)
      shown += (shown.empty() ? "" : " ") + column;
    if (!shown.empty()) shown += ": ";
    const Matrix<float>& indexes = array.As<float>();
    for (int32 r = 0; r < indexes.NumRows(); ++r) {
      for (int32 c = 0; c < indexes.NumCols(); ++c)
        shown += (c > 0   ? " "
                  : r > 0 ? "|"
                          : "") +
                 array.alphabets.at(c).at(static_cast<size_t>(indexes(r, c)));
    }
    return shown;
  }

  std::string Read(const std::string& text) {
    try {
      return Shown(Load(text));
    } catch (const KaldiFatalError& error) {
      return std::string("error ") + error.what();
    }
  }

  static std::string Repeated(const std::string& text, int times) {
    std::string all;
    for (int i = 0; i < times; ++i) all += text;
    return all;
  }

  static inline std::string logged;
  LogHandler old_handler = nullptr;
  TempFolder folder;
  std::string name = "in";
  ArrayReadOptions options;
};

TEST_F(Categories, FastaReadsLikeTheCleanFile) {
  for (const char* text :
       {">a\nMK-W\n>b\nMEVW\n", ">>a, b; c\nMK\n-W\n\n>>b\nME\nVW",
        "\xEF\xBB\xBF\r\n>a\r\nMK-W\r\n>b\r\nME VW \r\n", ">a\nMK-W*\n>b\nMEVW*\n",
        ">a\nMK-W*\n>b\nMEVW\n", ">a\nmk.w\n>b\nmevw\n", ">a\nMK.W\n>b\nMEVW\n",
        ";a\n;more\nMK-W\n>b\n;note\nMEVW\n", ">a\nMK-W\n>b\nmevW\n", ">a2m\nMK..-W\n>b\nMEggVW\n",
        "#A3M#\n>ss_conf\n9876\n>a\nMK-W\n>b\nMEggVWa\n"})
    EXPECT_EQ(Read(text), "M K - W|M E V W") << text;
}

TEST_F(Categories, FastaSitesShareOneSortedAlphabet) {
  StoredArray array = Load(">a\nT-\n>b\nAG\n");
  EXPECT_EQ(array.format, FileFormat::kFasta);
  EXPECT_EQ(array.alphabets, Alphabets(2, {"-", "A", "G", "T"}));
  EXPECT_EQ(ValuesOf(array.As<float>()), (std::vector<float>{3, 0, 1, 2}));
  EXPECT_EQ(Shown(ReadArray("gzip <" + folder / name + " |", options)), "T -|A G");
  EXPECT_EQ(Read(">a\n01\n>b\n11\n"), "0 1|1 1");
  EXPECT_EQ(Read(">a\nK*\n>b\nKW\n"), "K *|K W");
}

TEST_F(Categories, LowerCaseIsAMaskInDnaAndOtherwiseMayBeInDoubt) {
  EXPECT_EQ(Read(">a\nACgt\n>b\nATgt\n"), "A C G T|A T G T");
  EXPECT_EQ(Read(">a\nacGT\n>b\nATgt\n"), "A C G T|A T G T");
  EXPECT_EQ(Read(">a\nMKlw\n>b\nMElw\n"), "M K|M E");
  const std::string doubtful = ">a\nMkLW\n>b\nMElW\n";
  EXPECT_TRUE(Mentions(Read(doubtful), {"insertions or sites", ".a3m"}));
  name = "in.a3m";
  EXPECT_EQ(Read(doubtful), "M L W|M E W");
}

TEST_F(Categories, BadFastaNamesThePlace) {
  EXPECT_TRUE(Mentions(Read(">a\nMKW\n>b\nMKW\n>c d\nMK\n"),
                       {"'c d' (line 5) has 2 sites", "'a' (line 1) has 3"}));
  EXPECT_TRUE(
      Mentions(Read(">a\nMKW\n>b\nMaKW\n>c\nMK\n"), {"'c' (line 5)", "besides insertions"}));
  EXPECT_TRUE(Mentions(Read(">a\n>b\nMK\n"), {"'a' (line 1) has no sites"}));
  EXPECT_TRUE(Mentions(Read(">a\nMK\n>b\nM!\n"), {"line 4", "'!'", "'b'"}));
  EXPECT_TRUE(Mentions(Read(">a\nMKW 3\n>b\nMKW 3\n"), {"line 2", "'3'"}));
  EXPECT_TRUE(Mentions(Read(">a\nMKW\n>b\n..W\n"), {"'.'", "may repeat"}));
  options.categories = ArrayReadOptions::kNever;
  EXPECT_TRUE(Mentions(Read(">a\nMK\n"), {"FASTA"}));
}

TEST_F(Categories, TablesReadLikeTheCleanFile) {
  for (const char* text :
       {"hue,n\nred,1\ndark blue,2\nred,2\n", "hue;n;\r\nred;1;\r\ndark blue;2;\r\nred;2;\r\n",
        "hue\tn\nred\t1\ndark blue\t2\nred\t2", "hue n\nred 1\n\"dark blue\" 2\nred 2\n",
        ",hue,n\n0,red,1\n1,dark blue,2\n2,red,2\n", ";hue;n\nx;red;1\ny;dark blue;2\nz;red;2\n",
        "Survey,\n,\nhue,n\nred,1\ndark blue,2\nred,2\n",
        "# note\n\"hue\", \"n\"\n\"red\" , 1\ndark blue,2\n\nred,2\n"})
    EXPECT_EQ(Read(text), "hue n: red 1|dark blue 2|red 2") << text;
  EXPECT_EQ(Load("a,b\nz,10\ny,9\nz,9\n").alphabets, (Alphabets{{"y", "z"}, {"10", "9"}}));
  EXPECT_EQ(Read("a,b\nx,?\nNone,y\nx,y\nx,NA\n"), "a b: x ?|None y|x y|x NA");
  EXPECT_EQ(Read("doors\n2\n4\nmore\n2\nmore\n4\n"), "doors: 2|4|more|2|more|4");
  EXPECT_EQ(Read(">50K,a\n<=50K,a\n>50K,b\n"), ">50K a|<=50K a|>50K b");
  EXPECT_EQ(logged, "");
}

TEST_F(Categories, TheHeaderIsToldByWhatRecurs) {
  EXPECT_EQ(Read("a,b\ny,n\nn,n\ny,y\n"), "a b: y n|n n|y y");
  EXPECT_EQ(Read("y,n\nn,n\ny,y\n"), "y n|n n|y y");
  EXPECT_EQ(Load("0,1,2\n" + Repeated("y,1,2\n", 30)).NumRows(), 30);
  for (const std::string& text :
       {std::string("a,b\nc,d\ne,f\n"), "y,other\n" + Repeated("y,n\n", 30)})
    EXPECT_TRUE(Mentions(Read(text), {"line 1", "--csv-header=true"})) << text;
  options.csv.header = "true";
  EXPECT_EQ(Read("y,n\ny,n\n"), "y n: y n");
  options.csv.header = "false";
  EXPECT_EQ(Read("a,b\n"), "a b");
}

TEST_F(Categories, NumbersAndTheirErrorsAreAsWithout) {
  for (const char* text :
       {"x,y\n1,2\n3,4\n", ";x;y\n0;1;2\n", "> title\nx\n1\n2\n", "a,b\ntrue,false\n",
        "x,y\n1,2\n3,O\n", "x,y\n1,NA\n3,O\n", "x,y\n1,2\n3,NA\n5,NA\n", "1,?\n0,?\n1,1\n",
        "x,y\n1,\n3,4\n", "x,1\n2,3\n4,5\n", "1 2 3\n4 5\n6\n7 8 9 x\n", "1:2\n3:4\n1:2\n",
        "1,2\n3\n", "x\n0.5\nn.a.\n0.7\nn.a.\n0.1\n", "x,y\n1,#DIV/0!\n2,#DIV/0!\n3,4\n", ""}) {
    options.categories = ArrayReadOptions::kNever;
    const std::string without = Read(text);
    options.categories = ArrayReadOptions::kIfText;
    EXPECT_EQ(Read(text), without) << text;
  }
}

TEST_F(Categories, OptionsApply) {
  const std::string gaps = "id,a,b\n1,y,\n2,y,n\n,,\n4,n,n\n";
  options.csv.columns = "b,a";
  EXPECT_TRUE(Mentions(Read(gaps), {"line 2, column 3 ('b')", "--csv-empty"}));
  options.csv.empty = "none";
  EXPECT_EQ(Read(gaps), "b a: none y|n y|none none|n n");
  options.csv.columns = "1";
  options.csv.empty = "skip";
  EXPECT_EQ(Read(gaps), "numbers");
  options.csv.columns = "2";
  options.csv.header = "true";
  EXPECT_EQ(Read(gaps), "a: y|y|n");
  options.csv.columns = "colour";
  EXPECT_TRUE(Mentions(Read("color,b\ny,n\nn,y\n"), {"did you mean 'color'"}));
  options.csv = {.separator = "none", .columns = "", .skip = 1};
  EXPECT_EQ(Read("x\na,b\na,b\n"), "a,b|a,b");
}

TEST_F(Categories, IdsAndMeasurementsAreNoticed) {
  std::string text = "id,hue\n";
  for (int i = 0; i < 256; ++i) text += std::to_string(i) + ",red\n";
  EXPECT_EQ(Load(text).As<float>().Max(), 255);
  EXPECT_TRUE(Mentions(Read(text + "256,red\n"),
                       {"line 258", "column 1 ('id')", "256 symbols", "--csv-columns"}));
  EXPECT_EQ(Read("mass,hue\n1.5,red\n2.5,red\n"), "mass hue: 1.5 red|2.5 red");
  EXPECT_TRUE(Mentions(logged, {"('mass') are read as symbols", "('hue')"}));
}

TEST_F(Categories, AlphabetsFollowTheirColumns) {
  const std::string text = "a,b,c\nx,p,1\ny,p,2\n";
  EXPECT_EQ(Shown(Load(text, "[1:1,1:2]")), "b c: p 2");
  EXPECT_EQ(Shown(*Reordered(Load(text), {"c", "a", "b"}, {}, OtherNames::kAreAnError)),
            "c a b: 1 x p|2 y p");
}

TEST_F(Categories, RecodeMatchesSymbolsAndValues) {
  const auto recoded = [&](const std::string& text, const Alphabets& wanted) {
    StoredArray array = Load(text);
    Recode(wanted, &array);
    EXPECT_EQ(array.alphabets, wanted);
    return ValuesOf(array.As<float>());
  };
  using Values = std::vector<float>;
  EXPECT_EQ(recoded("a,b\ny,2.0\nz,1\n", {{"x", "y", "z"}, {"1", "2"}}), (Values{1, 1, 2, 0}));
  EXPECT_EQ(recoded("0.1,1\n10,0\n", {{"0.10", "10", "x"}, {"no", "False", "True"}}),
            (Values{0, 2, 1, 1}));
  EXPECT_EQ(recoded(">a\nAC\n", {{"-", "A"}, {"a", "c"}}), (Values{1, 1}));
  EXPECT_TRUE(FailsWith(
      [&] {
        recoded("a,b\ny,1\nw,1\n", {{"y"}, {"1"}});
      },
      {"row 2, column 1 ('a'): 'w'", "'y'"}));
  EXPECT_TRUE(FailsWith([&] { recoded("1,7\n", {{"1"}, {"1"}}); }, {"row 1, column 2: '7'"}));
  EXPECT_TRUE(FailsWith([&] { recoded("1,7\n", {{"1"}}); }, {"expected 1 column", "found 2"}));
}

TEST_F(Categories, MergedHasTheSymbolsOfBoth) {
  const Alphabets one{{"b", "d"}}, other{{"a", "d"}};
  EXPECT_EQ(Merged(one, other), (Alphabets{{"a", "b", "d"}}));
  EXPECT_EQ(Merged({}, one), one);
  Alphabets full(1);
  for (int i = 0; i < 255; ++i) full[0].push_back(std::to_string(i));
  EXPECT_TRUE(FailsWith([&] { Merged(full, one); }, {"column 1 has 257"}));
}

TEST_F(Categories, WritesFasta) {
  const std::vector<float> indexes{0, 1, 1, 0};
  const auto written = [&](const Alphabets& alphabets) {
    std::ostringstream os;
    WriteFasta(os, AsMatrix(indexes, 2), alphabets);
    return os.str();
  };
  EXPECT_EQ(written({{"-", "A"}, {"c", "g"}}), ">1\n-G\n>2\nAC\n");
  for (const char* symbol : {"AB", ">", "a", "."})
    EXPECT_TRUE(FailsWith([&] { written({{"A", "C"}, {"A", symbol}}); }, {"column 2", symbol}));
  EXPECT_TRUE(FailsWith([&] { written({{"A"}, {"A", "C"}}); }, {"row 2, column 1 is 1"}));
}

TEST_F(Categories, WrittenSymbolsReadBack) {
  const Alphabets awkward{
      {"# a", "=1+1", "> b", "[ 1 ]", "a \"b\"", "a,b", "a;b", "c\td", "e\nf", "g h"}};
  for (const char separator : {',', '\t'}) {
    for (const int32 cols : {1, 2}) {
      for (const int32 rows : {1, 10, 30}) {
        Matrix<float> indexes(rows, cols);
        for (int32 i = 0; i < rows * cols; ++i)
          indexes(i / cols, i % cols) = static_cast<float>((i / cols + i % cols) % 10);
        const Alphabets alphabets(cols, awkward[0]);
        const Names names = cols == 1 ? Names{"x"} : Names{"# \"x\"", "y"};
        std::ostringstream os;
        WriteCategories(os, indexes, alphabets, names, separator);
        SCOPED_TRACE(os.str());
        StoredArray array = Load(os.str());
        Recode(alphabets, &array);
        EXPECT_EQ(array.column_names, names);
        EXPECT_EQ(ValuesOf(array.As<float>()), ValuesOf(indexes));
      }
    }
  }
  EXPECT_TRUE(Mentions(logged, {"'=1+1' for a formula"}));
}

TEST_F(Categories, AFirstCellKeepsWhatLooksLikeAByteOrderMark) {
  for (const char* text : {"\xEF\xBB\xBFxy", "\xFE\xFFxy", "\xFF\xFExy"}) {
    const Names names{text, "z"};
    std::ostringstream os;
    WriteCategories(os, Matrix<float>(3, 2), {{"red"}, {"big"}}, names, ',');
    EXPECT_EQ(Load(os.str()).column_names, names);
  }
}

TEST_F(Categories, QuotesOnlyWhatNeedsIt) {
  const std::vector<float> values{0, 1, 0, 1};
  std::ostringstream symbols, numbers, years;
  WriteCategories(symbols, AsMatrix(values, 2), {{"dark red"}, {"-", "-1"}}, {"a", "b"}, ',');
  EXPECT_EQ(symbols.str(), "a,b\ndark red,-1\ndark red,-1\n");
  WriteNamedNumbers(numbers, AsMatrix(values, 2), {"a, b", "c"}, '\t');
  EXPECT_EQ(numbers.str(), "\"a, b\"\tc\n0\t1\n0\t1\n");
  WriteNamedNumbers(years, AsMatrix(values, 2), {"7", "3"}, ',');
  EXPECT_EQ(years.str(), "\"7\",\"3\"\n0,1\n0,1\n");
  EXPECT_EQ(logged, "");
}

}  // namespace
}  // namespace kaldi::test
