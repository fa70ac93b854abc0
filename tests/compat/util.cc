// Calls the text helpers, containers, threads and options of util/, and prints their answers. It
// works in the current folder. Where there are thousands of cases, it prints a checksum of them.
#include <fstream>
#include <iostream>
#include <random>
#include <sstream>

#include "base/kaldi-common.h"
#include "util/common-utils.h"
#include "util/const-integer-set.h"
#include "util/edit-distance.h"
#include "util/hash-list.h"
#include "util/kaldi-thread.h"
#include "util/simple-options.h"

using namespace kaldi;

namespace {

/// From 0 to `count` - 1. The standard fixes this engine's values.
int32 Draw(size_t count) {
  static std::mt19937 engine(1);
  return static_cast<int32>(engine() % count);
}

std::string DrawText(const std::vector<std::string>& pieces, int32 most) {
  std::string text;
  for (int32 left = Draw(most + 1); left > 0; --left) text += pieces[Draw(pieces.size())];
  return text;
}

std::vector<int32> DrawIntegers(int32 most, int32 kinds) {
  std::vector<int32> values(Draw(most + 1));
  for (int32& value : values) value = 1 + Draw(kinds);
  return values;
}

std::string Shown(const std::string& text) {
  std::string shown = "'";
  for (const char c : text)
    shown += c >= ' ' && c <= '~' ? std::string(1, c) : '<' + std::to_string(c & 0xff) + '>';
  return shown + "'";
}

template <class Values>
std::string Listed(const Values& values) {
  std::ostringstream text;
  for (const auto& value : values) text << ' ' << value;
  return '[' + text.str() + " ]";
}

std::string FileText(const char* name) {
  std::ostringstream text;
  text << std::ifstream(name).rdbuf();
  return Shown(text.str());
}

template <class Call>
bool Throws(const Call& call) {
  try {
    call();
    return false;
  } catch (const KaldiFatalError&) {
    return true;
  }
}

/// Prints the first few of many answers, and then a checksum of them all.
template <class Answer>
void ShowMany(const char* title, const Answer& answer) {
  uint64 checksum = 0;
  for (int32 i = 0; i < 5000; ++i) {
    std::ostringstream line;
    answer(line);
    if (i < 3) std::cout << title << ' ' << line.str() << '\n';
    for (const unsigned char c : line.str()) checksum = (checksum ^ c) * 1099511628211U;
  }
  std::cout << title << " checksum " << checksum << '\n';
}

void ShowWords() {
  for (const std::string text : {"", " ", "a", "_a.b-1", "1a", "-a", "a b", " a  b c ", "a\tb",
                                 "a\n", "a=b", "caf\xc3\xa9", "\xff", "\x7f", "\x01"}) {
    std::string first = "old", rest = "old";
    SplitStringOnFirstSpace(text, &first, &rest);
    std::cout << Shown(text) << " token " << IsToken(text) << " line " << IsLine(text) << " name "
              << IsValidName(text) << " splits " << Shown(first) << Shown(rest) << '\n';
  }
  for (const char* text : {"<A> <B> x", "<B> x", "<A> <A> x", "<C> x"}) {
    std::istringstream is(text);
    std::string next;
    if (!Throws([&] { ExpectOneOrTwoTokens(is, false, "<A>", "<B>"); })) is >> next;
    std::cout << text << " leaves " << Shown(next) << '\n';
  }
  ShowMany("close", [](std::ostream& os) {
    const std::string start = DrawText({"0.", "1", "0", ".", " "}, 3);
    const std::string a = start + DrawText({"0", "0", "1", ".", "x"}, 4);
    const std::string b = start + DrawText({"0", "0", "1", ".", "x"}, 4);
    const int32 places = Draw(4);
    os << Shown(a) << Shown(b) << places << ' ' << StringsApproxEqual(a, b, places);
  });
}

void ShowNumbers() {
  for (const std::string text :
       {"1",       " -2 ",    "+3",      "010",      "0x10",     "1e2",    ".5",     "5.",
        "1e",      "1,5",     "1 2",     "",         "--1",      "1e40",   "1e-50",  "3000000000",
        "inf",     "+INF",    " -Inf ",  "infinity", "-nan",     "+NaN",   "infx",   "1.#INF",
        "-1.#inf", "+1.#INF", "1.#QNAN", "-1.#QNAN", "1.#INF00", "1.#IND", "1.#SNAN"}) {
    int32 integer = 0;
    float single = 0;
    double real = 0;
    std::cout << Shown(text);
    if (ConvertStringToInteger(text, &integer)) std::cout << " int " << integer;
    if (ConvertStringToReal(text, &single)) std::cout << " float " << single;
    if (ConvertStringToReal(text, &real)) std::cout << " double " << real;
    std::cout << '\n';
  }
  std::vector<float> reals;
  std::cout << SplitStringToFloats("1.#INF:-inf:2", ":", false, &reals) << Listed(reals) << '\n';
}

void ShowConfigLine(std::ostream& os, const std::string& text) {
  ConfigLine line;
  os << Shown(text);
  if (!line.ParseLine(text)) return;
  os << " first " << Shown(line.FirstToken()) << " all " << Shown(line.UnusedValues());
  int32 integer = 0;
  BaseFloat real = 0;
  bool flag = false;
  std::vector<int32> list{9};
  std::string word;
  if (line.GetValue("a", &integer)) os << " int " << integer;
  if (line.GetValue("a", &real)) os << " real " << real;
  if (line.GetValue("a", &flag)) os << " bool " << flag;
  if (line.GetValue("b", &word)) os << " text " << Shown(word);
  os << " list " << line.GetValue("c", &list);
  os << Listed(list) << " left " << line.HasUnusedValues() << Shown(line.UnusedValues());
}

void ShowConfigs() {
  for (const char* text : {"",
                           " ",
                           "x",
                           "x y",
                           "1x a=1",
                           "a=1",
                           "x a=2.5 b=Append(p, q)  c=1,2:3",
                           "a=True b=",
                           "a=x",
                           "b='p=q r' a=f",
                           "b=\"it's\"c=1",
                           "b='open",
                           "b=p=q a=1",
                           "a=1 a=2",
                           "a =1",
                           "=1",
                           "b= p",
                           "c=1,x",
                           "c=",
                           " x\tb=p \t a=1 "}) {
    ShowConfigLine(std::cout, text);
    std::cout << '\n';
  }
  ShowMany("config", [](std::ostream& os) {
    ShowConfigLine(os,
                   DrawText({" a=", " b=", "\tb=", "x", "1", " ", "=", "'", "\"", "t", "-"}, 8));
  });
  std::istringstream file("# note\n\n  x a=1  # why\n\t\ny b=2\t\n #\nz");
  std::vector<std::string> lines{"old"};
  std::vector<ConfigLine> parsed(9);
  ReadConfigLines(file, &lines);
  ParseConfigLines(lines, &parsed);
  for (ConfigLine& line : parsed) std::cout << Shown(line.WholeLine());
  std::cout << Throws([&] { ParseConfigLines({"x y"}, &parsed); }) << '\n';
}

void ShowContainers() {
  std::cout << "hashes " << VectorHasher<int32>()({1, -2, 2000000000, 4}) << ' '
            << VectorHasher<uint16>()({65535, 1}) << ' ' << StringHasher()("a longer word") << ' '
            << PairHasher<int32>()({3, -4}) << ' ' << PairHasher<uint32>()({7, 4000000000U}) << ' '
            << PairHasher<int32, int64>()({-1, 4000000000}) << '\n';
  ShowMany("sorted", [](std::ostream& os) {
    std::vector<int32> values = DrawIntegers(4, 5);
    os << Listed(values) << IsSorted(values) << IsSortedAndUniq(values);
    SortAndUniq(&values);
    ReverseVector(&values);
    os << Listed(values);
  });
  ShowMany("merged", [](std::ostream& os) {
    std::vector<std::pair<int32, float>> pairs;
    for (const int32 index : DrawIntegers(40, 4))
      pairs.emplace_back(index, static_cast<float>(Draw(7) - 3) / 10);
    MergePairVectorSumming(&pairs);
    os.precision(9);
    for (const auto& [index, sum] : pairs) os << index << ':' << sum << ' ';
  });
  const ConstIntegerSet<int32> set(std::vector<int32>{5, -1, 5, 3});
  for (const bool binary : {false, true}) {
    std::stringstream file;
    set.Write(file, binary);
    ConstIntegerSet<int32> read;
    read.Read(file, binary);
    std::cout << Shown(file.str()) << Listed(read) << read.count(3) << read.count(4) << '\n';
  }
  HashList<int32, int32> tokens;
  ShowMany("hashed", [&](std::ostream& os) {
    tokens.SetSize(1 + Draw(7));
    int32 turn = 0;
    for (const int32 key : DrawIntegers(12, 10)) {
      if (tokens.Find(key - 3) != nullptr && Draw(2) == 0) {
        tokens.InsertMore(key - 3, ++turn);
      } else {
        os << tokens.Insert(key - 3, ++turn)->val << ' ';
      }
    }
    for (auto* elem = tokens.Clear(); elem != nullptr;) {
      os << elem->key << ':' << elem->val << ' ';
      tokens.Delete(std::exchange(elem, elem->tail));
    }
  });
}

void ShowEdits() {
  ShowMany("edits", [](std::ostream& os) {
    const std::vector<int32> a = DrawIntegers(7, 3), b = DrawIntegers(7, 3);
    int32 insertions = 0, deletions = 0, substitutions = 0;
    std::vector<std::pair<int32, int32>> alignment;
    os << Listed(a) << Listed(b) << LevenshteinEditDistance(a, b)
       << LevenshteinEditDistance(a, b, &insertions, &deletions, &substitutions)
       << LevenshteinAlignment(a, b, 0, &alignment);
    os << " kinds " << insertions << deletions << substitutions;
    for (const auto& [from, to] : alignment) os << ' ' << from << to;
  });
}

/// Notes its result when it is destroyed.
struct Share : MultiThreadable {
  explicit Share(std::vector<int32>* all) : results(all) {}
  Share(const Share&) = default;
  ~Share() override { results->push_back(result); }
  void operator()() override { result = 10 * thread_id_ + num_threads_; }

  std::vector<int32>* results;
  int32 result = 0;
};

void ShowThreads() {
  std::vector<int32> results;
  RunMultiThreaded(Share(&results));
  for (const int32 count : {-1, 0, 2}) {
    const MultiThreader<Share> threads(count, Share(&results));
  }
  std::cout << "shares " << Listed(results) << '\n';
  TaskSequencerConfig config;
  std::cout << "defaults " << config.num_threads << ' ' << config.num_threads_total << '\n';
  for (const int32 count : {0, 3}) {
    results.clear();
    config.num_threads = count;
    TaskSequencer<Share> sequencer(config);
    for (int32 i = 0; i < 6; ++i) {
      auto* task = new Share(&results);
      task->thread_id_ = i;
      task->num_threads_ = count;
      sequencer.Run(task);
    }
    sequencer.Wait();
    std::cout << "tasks " << Listed(results) << '\n';
  }
  Semaphore semaphore(1);
  semaphore.Signal();
  semaphore.Wait();
  std::cout << "semaphore " << semaphore.TryWait() << semaphore.TryWait() << '\n';
}

void ShowLists() {
  std::cout << WriteIntegerVectorSimple("list", {1, -2}) << FileText("list")
            << WriteIntegerVectorVectorSimple("list", {{1, 2}, {}, {3}}) << FileText("list")
            << WriteIntegerVectorSimple("absent/list", {}) << '\n';
  for (const char* text : {"", "\n", "1 2\n\n 3\t+4\r\n5", "1 x\n", "1.5\n", "3000000000\n"}) {
    std::ofstream("list") << text;
    std::vector<int32> values{9};
    std::vector<std::vector<int32>> lists{{9}};
    std::cout << Shown(text);
    if (ReadIntegerVectorSimple("list", &values)) std::cout << " values " << Listed(values);
    if (ReadIntegerVectorVectorSimple("cat list |", &lists)) std::cout << " lists ";
    for (const auto& list : lists) std::cout << Listed(list);
    std::cout << '\n';
  }
}

void ShowSimpleOptions() {
  bool flag = false;
  int32 integer = 0;
  uint32 count = 0;
  float single = 0;
  double real = 0;
  std::string word;
  SimpleOptions options;
  options.Register("flag", &flag, "a");
  options.Register("integer", &integer, "b");
  options.Register("count", &count, "c");
  options.Register("single", &single, "d");
  options.Register("real", &real, "e");
  options.Register("a_word", &word, "f");
  for (const auto& [name, info] : options.GetOptionInfoList()) {
    std::cout << name << ' ' << info.doc << info.type << " set " << options.SetOption(name, true)
              << options.SetOption(name, 2) << options.SetOption(name, 3U)
              << options.SetOption(name, 4.5F) << options.SetOption(name, 5.5)
              << options.SetOption(name, "six") << " get " << options.GetOption(name, &flag)
              << options.GetOption(name, &integer) << options.GetOption(name, &count)
              << options.GetOption(name, &single) << options.GetOption(name, &real)
              << options.GetOption(name, &word) << '\n';
  }
  SimpleOptions::OptionType type = SimpleOptions::kBool;
  std::cout << flag << integer << count << single << real << word
            << options.GetOptionType("a-word", &type) << options.GetOptionType("real", &type);
  std::cout << type << '\n';
}

void ShowCommandLines() {
  std::ofstream("conf") << "--verbose=3\n--size=4\n";
  const std::vector<std::vector<const char*>> lines = {
      {},          {"--size=1"},      {"--scale=-1.#INF"},    {"--scale= 2 "},
      {"--size="}, {"--config=conf"}, {"--verbose=1", "a"},   {"--", "--size=1", "--"},
      {"--size"},  {"a", "--", "b"},  {"a", "--size=1", "--"}};
  for (std::vector<const char*> words : lines) {
    int32 size = 0, again = 0;
    float scale = 0;
    ParseOptions options("");
    options.Register("size", &size, "");
    options.Register("SIZE", &again, "");
    options.Register("scale", &scale, "");
    SetVerboseLevel(2);
    std::cout << Listed(words);
    words.insert(words.begin(), {"program", "--print-args=false"});
    if (!Throws([&] { options.Read(static_cast<int>(words.size()), words.data()); })) {
      std::cout << ' ' << size << ' ' << again << ' ' << scale << " level " << GetVerboseLevel();
      for (int i = 1; i <= options.NumArgs(); ++i) std::cout << ' ' << options.GetArg(i);
    }
    std::cout << '\n';
  }
  ParseOptions options("");
  int32 size = 0;
  options.Register("size", &size, "");
  options.ReadConfigFile("conf");
  std::cout << size << " level " << GetVerboseLevel() << '\n';
  for (const char* name : {" ark:a", " ark,t:a", "ark, t:a", "ark :a", "ark,:a", "ark: a"}) {
    std::cout << Shown(name) << ' ' << ClassifyRspecifier(name, nullptr, nullptr)
              << ClassifyWspecifier(name, nullptr, nullptr, nullptr) << '\n';
  }
}

}  // namespace

int main() {
  try {
    ShowWords();
    ShowNumbers();
    ShowConfigs();
    ShowContainers();
    ShowEdits();
    ShowThreads();
    ShowLists();
    ShowSimpleOptions();
    ShowCommandLines();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
