#include "cudamatrix/swarm/saved-search.h"

#include "base/fields.h"
#include "base/number-text.h"
#include "util/streams/input.h"
#include "util/streams/system.h"

namespace kaldi::internal::swarm {

std::optional<SavedSearch> SearchSavedIn(const CheckpointOptions& checkpoint) {
  if (checkpoint.resume == Resume::kNever || !VersionOf(checkpoint.path)) return std::nullopt;
  return UnlessRefused([&]() -> SavedSearch {
    InputBase input(checkpoint.path, kCheckpointFile);
    std::istream& is = input.Stream();
    const bool binary = ReadBinaryMarker(is);
    const auto word_after = [&](const char* name) {
      if (name != nullptr) ExpectToken(is, binary, name);
      std::string word;
      ReadToken(is, binary, &word);
      return word;
    };
    const bool is_swarm = word_after(nullptr) == "<Swarm>";
    ReadField<int32>(is, binary, "<Version>");
    const bool is_float = word_after("<Precision>") == kPrecisionName<float>;
    return {is_swarm ? MinimizeMethod::kSwarm : ParseMinimizeMethod(word_after("<Method>")),
            is_float};
  });
}

template <class Real>
std::vector<RunSetting> SettingsOfProblem(const SwarmProblem<Real>& problem) {
  const auto digest = [](const Vector<Real>& row) {
    return NumberText(
        DigestOf(SubMatrix<Real>(row.Data(), row.Dim() > 0 ? 1 : 0, row.Dim(), row.Dim())));
  };
  return {{"--function", problem.function ? SwarmFunctionName(*problem.function) : "''"},
          {"command", NumberText(DigestOf(problem.objective_name)), /*may_change=*/true},
          {"--dim", NumberText(problem.lower.Dim())},
          {"lower-bounds", digest(problem.lower)},
          {"upper-bounds", digest(problem.upper)},
          {"shifts", digest(problem.shift)},
          {"rotations", NumberText(DigestOf(problem.rotation))},
          {"starting-points", NumberText(DigestOf(problem.start))}};
}
template std::vector<RunSetting> SettingsOfProblem(const SwarmProblem<float>&);
template std::vector<RunSetting> SettingsOfProblem(const SwarmProblem<double>&);

template <class Real>
std::string WhyValueIsStale(Real found, Real saved, double first_best) {
  constexpr double kEpsilon = std::numeric_limits<Real>::epsilon();
  const double rounding =
      kEpsilon * (256 * std::abs(saved) + 64 * std::min(std::abs(first_best), 1e4));
  if (std::abs(found - saved) <= rounding) return "";
  return "a saved best value is " + NumberText(saved) + ", but its point now gives " +
         NumberText(found);
}
template std::string WhyValueIsStale(float, float, double);
template std::string WhyValueIsStale(double, double, double);

bool MustRescore(const CheckpointOptions& checkpoint, const std::string& doubt) {
  if (doubt.empty()) return false;
  if (checkpoint.resume != Resume::kWithChanges) {
    throw CheckpointError("the checkpoint " + Quoted(checkpoint.path) +
                              " is from another objective, or a noisy one: " + doubt,
                          CheckpointError::kStaleValues, doubt);
  }
  KALDI_LOG << "Evaluating the checkpoint's points again, since " << doubt;
  return true;
}

}  // namespace kaldi::internal::swarm
