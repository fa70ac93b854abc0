#include "util/simple-io-funcs.h"

#include <utility>

#include "util/text-utils.h"
#include "util/words.h"

namespace kaldi {
namespace {

using namespace internal;

template <class WriteText>
bool WriteTextFile(const std::string& wxfilename, const WriteText& write) {
  return SucceedsOrWarns([&] {
    Output output(wxfilename, /*binary=*/false, /*write_header=*/false);
    WithContext(PrintableWxfilename(wxfilename), [&] { write(output.Stream()); });
    output.Close();
  });
}

std::vector<int32> IntegersOfLine(const std::string& line) {
  std::vector<std::string> words;
  SplitStringToVector(line, " \t\r\f\v", /*omit_empty=*/true, &words);
  std::vector<int32> values(words.size());
  std::ranges::transform(words, values.begin(), NumberFrom<int32>);
  return values;
}

/// Calls take(integers) for each line.
template <class Take>
bool ReadIntegerLines(const std::string& rxfilename, const Take& take) {
  return SucceedsOrWarns([&] {
    Input input(rxfilename);
    int64 line_number = 1;
    WithContext(
        [&] { return PrintableRxfilename(rxfilename) + ", line " + std::to_string(line_number); },
        [&] {
          input.DecodeText();
          for (std::string line; ReadLine(input.Stream(), &line); ++line_number)
            take(IntegersOfLine(line));
        });
  });
}

}  // namespace

bool WriteIntegerVectorSimple(const std::string& wxfilename, const std::vector<int32>& values) {
  return WriteTextFile(wxfilename, [&](std::ostream& os) {
    for (const int32 value : values) os << NumberText(value) << '\n';
  });
}

bool WriteIntegerVectorVectorSimple(const std::string& wxfilename,
                                    const std::vector<std::vector<int32>>& lists) {
  return WriteTextFile(wxfilename, [&](std::ostream& os) {
    for (const std::vector<int32>& list : lists) {
      const char* separator = "";
      for (const int32 value : list) os << std::exchange(separator, " ") << NumberText(value);
      os << '\n';
    }
  });
}

bool ReadIntegerVectorSimple(const std::string& rxfilename, std::vector<int32>* values) {
  values->clear();
  const bool succeeded = ReadIntegerLines(rxfilename, [&](const std::vector<int32>& line) {
    values->insert(values->end(), line.begin(), line.end());
  });
  if (!succeeded) values->clear();
  return succeeded;
}

bool ReadIntegerVectorVectorSimple(const std::string& rxfilename,
                                   std::vector<std::vector<int32>>* lists) {
  lists->clear();
  const bool succeeded = ReadIntegerLines(
      rxfilename, [&](std::vector<int32> line) { lists->push_back(std::move(line)); });
  if (!succeeded) lists->clear();
  return succeeded;
}

}  // namespace kaldi
