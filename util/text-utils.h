/// These are the helpers of Kaldi's `util/` that its decoders, trainers and tools are built on.
/// `util/common-utils.h` brings in `text-utils.h`, `stl-utils.h`, `simple-io-funcs.h` and
/// `kaldi-semaphore.h`. Include the other headers by name.
///
/// This example reads a line of options, and then scores three hypotheses on two threads. The
/// scores come out in the order of the hypotheses.
///
/// ```cpp
/// #include "util/common-utils.h"
/// #include "util/edit-distance.h"
/// #include "util/kaldi-thread.h"
///
/// struct Score {
///   std::vector<std::string> said, heard;
///   int32 errors = 0;
///   void operator()() { errors = LevenshteinEditDistance(said, heard); }  // In parallel.
///   ~Score() { std::cout << errors << ' '; }                              // In order.
/// };
///
/// ConfigLine line;
/// TaskSequencerConfig config;
/// std::string reference;
/// KALDI_ASSERT(line.ParseLine("score threads=2 reference=the cat sat"));
/// line.GetValue("threads", &config.num_threads);
/// line.GetValue("reference", &reference);
///
/// TaskSequencer<Score> sequencer(config);
/// for (const char* hypothesis : {"the cat sat", "a cat", "the cat sat down"}) {
///   auto* task = new Score;
///   SplitStringToVector(reference, " ", true, &task->said);
///   SplitStringToVector(hypothesis, " ", true, &task->heard);
///   sequencer.Run(task);
/// }
/// sequencer.Wait();  // 0 2 1
/// ```
#pragma once

#include <algorithm>
#include <cerrno>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include "base/kaldi-common.h"
#include "base/number-text.h"
#include "util/config-line.h"

namespace kaldi {

/// # Text
///
/// These are in `util/text-utils.h`.

/// Splits `text` at any of the characters in `separators`.
void SplitStringToVector(const std::string& text, const char* separators, bool omit_empty,
                         std::vector<std::string>* parts);
/// Joins `parts`, with `separator` between them.
void JoinVectorToString(const std::vector<std::string>& parts, const char* separator,
                        bool omit_empty, std::string* text);

/// Removes the white space at both ends.
void Trim(std::string* text);
/// Splits `line` into its first word and the rest, and trims both.
void SplitStringOnFirstSpace(const std::string& line, std::string* first, std::string* rest);

/// Whether the text is not empty, and has no white space, control character or byte 255.
bool IsToken(const std::string& text);
/// Whether the text is all printable ASCII, with no space at either end.
bool IsLine(const std::string& text);

/// Whether two texts are the same once each decimal fraction is truncated, or padded with zeros, to
/// `decimal_places` digits. Nothing is rounded.
bool StringsApproxEqual(const std::string& a, const std::string& b, int32 decimal_places = 2);

/// Reads the tokens `first` and `second`, or only `second`. Use it where a caller may already have
/// consumed the first.
void ExpectOneOrTwoTokens(std::istream& is, bool binary, const std::string& first,
                          const std::string& second);

/// Parses an integer, which may have white space around it. It returns false, and leaves `value` as
/// it was, if the text is not a number that fits.
template <class Int>
bool ConvertStringToInteger(const std::string& text, Int* value) {
  static_assert(std::is_integral_v<Int>);
  using Wide = std::conditional_t<std::is_signed_v<Int>, int64, uint64>;
  std::string trimmed = text;
  Trim(&trimmed);
  const auto number = internal::ParseNumber<Wide>(trimmed);
  if (!number || static_cast<Wide>(static_cast<Int>(*number)) != *number) return false;
  *value = static_cast<Int>(*number);
  return true;
}
/// The same for a float or a double. It also accepts `inf`, `infinity`, `nan`, and Windows's
/// `1.#INF` and `1.#QNAN`, in upper or lower case.
template <class Real>
bool ConvertStringToReal(const std::string& text, Real* value);

namespace internal {

template <class T>
bool SplitToNumbers(const std::string& text, const char* separators, bool omit_empty,
                    bool (*convert)(const std::string&, T*), std::vector<T>* values) {
  std::vector<std::string> parts;
  if (!text.empty()) SplitStringToVector(text, separators, omit_empty, &parts);
  values->assign(parts.size(), T{});
  for (size_t i = 0; i < parts.size(); ++i) {
    if (convert(parts[i], &(*values)[i])) continue;
    values->clear();
    return false;
  }
  return true;
}

}  // namespace internal

/// Splits `text`, and parses each part. Empty text is an empty list. If a part is not a number,
/// these return false and leave no values.
template <class Int>
bool SplitStringToIntegers(const std::string& text, const char* separators, bool omit_empty,
                           std::vector<Int>* values) {
  return internal::SplitToNumbers(text, separators, omit_empty, ConvertStringToInteger, values);
}
template <class Real>
bool SplitStringToFloats(const std::string& text, const char* separators, bool omit_empty,
                         std::vector<Real>* values) {
  return internal::SplitToNumbers(text, separators, omit_empty, ConvertStringToReal, values);
}

}  // namespace kaldi
