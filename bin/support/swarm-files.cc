#include "bin/support/swarm-files.h"

#include <cmath>

#include "base/fields.h"
#include "base/number-text.h"
#include "util/images/curves.h"
#include "util/kaldi-io.h"
#include "util/streams/system.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

constexpr int32 kSwarmRunVersion = 1;
constexpr int64 kMaxPlotPoints = 1000;

/// Infinity before the first gain.
double BestAfter(const std::vector<SwarmGain>& gains, int64 iteration) {
  const auto later = std::partition_point(gains.begin(), gains.end(), [&](const SwarmGain& gain) {
    return gain.iteration <= iteration;
  });
  return later == gains.begin() ? HUGE_VAL : later[-1].value;
}

void WriteHistoryPlot(std::ostream& os, const std::vector<SwarmGain>& gains, int64 iterations) {
  // Convergence spans many powers of ten. A last value of 0 is off the scale.
  const bool is_logarithmic = !gains.empty() && gains.front().value > 0 && gains.back().value >= 0;
  const int64 points = std::min(iterations, kMaxPlotPoints);
  std::vector<double> x;
  Curve curve{"best", {}};
  for (int64 i = 0; i < points; ++i) {
    const int64 iteration = i == 0 ? 0 : (iterations - 1) * i / (points - 1);
    const double best = BestAfter(gains, iteration);
    x.push_back(static_cast<double>(iteration));
    curve.y.push_back(is_logarithmic ? std::log10(best) : best);
  }
  WriteCharts(os, "iteration", x,
              {{is_logarithmic ? "log10 of the best value" : "best value", {curve}}});
}

}  // namespace

HistoryFile::HistoryFile(const std::string& name, bool is_plot)
    : is_plot_(is_plot || Extension(name).format == "svg") {
  if (!name.empty()) output_.OpenOrThrow(name, false, false);
}

void HistoryFile::Write(const std::vector<SwarmGain>& gains, int64 iterations, int32 rows,
                        bool is_double) {
  if (!output_.IsOpen()) return;
  std::ostream& os = output_.Stream();
  if (is_plot_) {
    WriteHistoryPlot(os, gains, iterations);
  } else {
    os << "iteration,evaluations,best_value\n";
    for (int64 i = 0; i < iterations; ++i) {
      const double best = BestAfter(gains, i);
      os << i << ',' << (i + 1) * rows << ','
         << (is_double ? NumberText(best) : NumberText(static_cast<float>(best))) << '\n';
    }
  }
  output_.Close();
}

template <class Real>
void SaveCheckpoint(const std::string& path, const Swarm<Real>& swarm,
                    const std::vector<RunSetting>& settings) {
  Output output;
  output.OpenOrThrow(path, true, true, kCheckpointFile);
  swarm.Write(output.Stream(), true);
  WriteToken(output.Stream(), true, "<Run>");
  WriteField(output.Stream(), true, "<Version>", kSwarmRunVersion);
  WriteSettings(output.Stream(), true, settings);
  output.Close();
}

bool IsSavedInFloat(const std::string& path) {
  const auto precision = [&] {
    InputBase input(path, kCheckpointFile);
    const bool binary = ReadBinaryMarker(input.Stream());
    ExpectToken(input.Stream(), binary, "<Swarm>");
    ReadField<int32>(input.Stream(), binary, "<Version>");
    ExpectToken(input.Stream(), binary, "<Precision>");
    std::string name;
    ReadToken(input.Stream(), binary, &name);
    return name;
  };
  return VersionOf(path) && UnlessRefused(precision) == "float";
}

template <class Real>
Swarm<Real> LoadCheckpoint(const std::string& path, const std::vector<RunSetting>& settings,
                           bool takes_changes) {
  Swarm<Real> swarm;
  std::string conflict;
  try {
    bool binary = false;
    Input input;
    input.OpenOrThrow(path, &binary, kCheckpointFile);
    swarm.Read(input.Stream(), binary);
    ExpectToken(input.Stream(), binary, "<Run>");
    ExpectVersion(input.Stream(), binary, "it", kSwarmRunVersion);
    conflict = ReadConflict(input.Stream(), binary, settings, takes_changes);
    input.Claim().NoteWhole();
  } catch (const OutOfMemoryError&) {
    throw;
  } catch (const KaldiFatalError& error) {
    CUMATRIX_THROW << "cannot go on from the checkpoint " << Quoted(path) << ": " << error.what()
                   << ". To replace it and start again, pass --resume=false";
  }
  if (!conflict.empty())
    CUMATRIX_THROW << "the checkpoint " << Quoted(path) << " is from a run with " << conflict;
  return swarm;
}

template void SaveCheckpoint(const std::string&, const Swarm<float>&,
                             const std::vector<RunSetting>&);
template void SaveCheckpoint(const std::string&, const Swarm<double>&,
                             const std::vector<RunSetting>&);
template Swarm<float> LoadCheckpoint(const std::string&, const std::vector<RunSetting>&, bool);
template Swarm<double> LoadCheckpoint(const std::string&, const std::vector<RunSetting>&, bool);

}  // namespace kaldi::tool
