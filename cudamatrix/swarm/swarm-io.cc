// A swarm as a file. docs/api/swarms.md gives the format.
#include <cmath>

#include "base/fields.h"
#include "base/number-text.h"
#include "cudamatrix/swarm/ops/ranking.h"
#include "cudamatrix/swarm/saved-search.h"
#include "cudamatrix/swarm/scoreboard.h"
#include "cudamatrix/swarm/swarm.h"

namespace kaldi {

using namespace internal;
using swarm::kPrecisionName;

namespace {

constexpr int32 kSwarmVersion = 1;

/// Calls field(name, &member) for each number of the settings, in the order of the file.
template <class Field>
void ForEachNumber(SwarmOptions* options, SwarmLimits* limits, const Field& field) {
  field("<Particles>", &options->num_particles);
  field("<Swarms>", &options->num_swarms);
  field("<Informants>", &options->num_informants);
  field("<Constriction>", &options->constriction);
  field("<Cognitive>", &options->cognitive);
  field("<Social>", &options->social);
  field("<VelocityCap>", &options->velocity_cap);
  field("<Seed>", &options->seed);
  field("<MaxIterations>", &limits->iterations);
  field("<MaxEvaluations>", &limits->evaluations);
  field("<MaxSeconds>", &limits->seconds);
  field("<Target>", &limits->target);
  field("<StallIterations>", &limits->stall_iterations);
  field("<StallTolerance>", &limits->stall_tolerance);
}

void WriteNamedWord(std::ostream& os, bool binary, const char* name, const std::string& word) {
  WriteToken(os, binary, name);
  WriteToken(os, binary, word);
}

std::string ReadNamedWord(std::istream& is, bool binary, const char* name) {
  ExpectToken(is, binary, name);
  std::string word;
  ReadToken(is, binary, &word);
  return word;
}

template <class Object>
void WriteNamed(std::ostream& os, bool binary, const char* name, const Object& object) {
  WriteToken(os, binary, name);
  object.Write(os, binary);
}

template <class Object>
Object ReadNamed(std::istream& is, bool binary, const char* name) {
  ExpectToken(is, binary, name);
  Object object;
  object.Read(is, binary);
  return object;
}

}  // namespace

template <class Real>
void Swarm<Real>::Write(std::ostream& os, bool binary) const {
  CheckNotEmpty();
  WriteToken(os, binary, "<Swarm>");
  WriteField(os, binary, "<Version>", kSwarmVersion);
  WriteNamedWord(os, binary, "<Precision>", kPrecisionName<Real>);
  WriteNamedWord(os, binary, "<Topology>", SwarmTopologyName(options_.topology));
  WriteNamedWord(os, binary, "<Wall>", SwarmWallName(options_.wall));
  SwarmOptions options = options_;
  SwarmLimits limits = limits_;
  ForEachNumber(&options, &limits,
                [&](const char* name, auto* value) { WriteField(os, binary, name, *value); });
  WriteField(os, binary, "<HasMoved>", has_moved_);
  WriteNamed(os, binary, "<Lower>", box_.Lower());
  WriteNamed(os, binary, "<Upper>", box_.Upper());
  WriteNamed(os, binary, "<Positions>", positions_);
  WriteNamed(os, binary, "<Velocities>", velocities_);
  WriteNamed(os, binary, "<PersonalBests>", best_positions_);
  WriteNamed(os, binary, "<PersonalBestValues>", best_values_);
  board_->Write(os, binary);
  WriteLastToken(os, binary, "</Swarm>");
}

template <class Real>
void Swarm<Real>::Read(std::istream& is, bool binary) {
  Swarm read;
  read.ReadInPlace(is, binary);
  read.is_unchecked_ = true;
  *this = std::move(read);
}

template <class Real>
void Swarm<Real>::ReadInPlace(std::istream& is, bool binary) {
  ExpectToken(is, binary, "<Swarm>");
  ExpectVersion(is, binary, "the saved swarm", kSwarmVersion);
  if (const std::string saved = ReadNamedWord(is, binary, "<Precision>");
      saved != kPrecisionName<Real>)
    CUMATRIX_THROW << "the saved swarm is in " << Quoted(saved) << ", not " << kPrecisionName<Real>;
  options_.topology = ParseSwarmTopology(ReadNamedWord(is, binary, "<Topology>"));
  options_.wall = ParseSwarmWall(ReadNamedWord(is, binary, "<Wall>"));
  ForEachNumber(&options_, &limits_, [&]<class T>(const char* name, T* value) {
    *value = ReadField<T>(is, binary, name);
  });
  options_.Check();
  limits_.Check(options_);
  limits_.iterations = limits_.MostIterations();
  has_moved_ = ReadField<bool>(is, binary, "<HasMoved>");
  const auto lower = ReadNamed<Vector<Real>>(is, binary, "<Lower>");
  box_ = SwarmBox<Real>(lower, ReadNamed<Vector<Real>>(is, binary, "<Upper>"));

  const auto read_rows = [&](const char* name, bool are_points, CuMatrix<Real>* target) {
    auto rows = ReadNamed<Matrix<Real>>(is, binary, name);
    if (rows.NumRows() != options_.NumRows() || rows.NumCols() != box_.Dim() ||
        !std::isfinite(rows.LargestAbsElem())) {
      CUMATRIX_THROW << "the saved swarm's " << name << " must be " << options_.NumRows() << " x "
                     << box_.Dim() << " finite numbers";
    }
    if (are_points) box_.CheckHolds("saved point", rows);
    target->Swap(&rows);
  };
  read_rows("<Positions>", true, &positions_);
  read_rows("<Velocities>", false, &velocities_);
  read_rows("<PersonalBests>", true, &best_positions_);
  const auto values = ReadNamed<Vector<Real>>(is, binary, "<PersonalBestValues>");
  CheckFits(Axis::kRows, "Swarm::Read", SpanOf(positions_), SpanOf(values));
  best_values_ = CuVector<Real>(values);

  MakeRoom();
  board_->Read(is, binary);
  const std::vector<Real> lowest = LowestOfEachSwarm();
  const bool is_sound = std::equal(lowest.begin(), lowest.end(), board_->Bests().begin()) &&
                        std::all_of(values.Data(), values.Data() + values.Dim(),
                                    [](Real value) { return value == swarm::Ranked(value); }) &&
                        (has_moved_ || board_->Iteration() >= 0) &&
                        board_->Iteration() < INT64_MAX / options_.NumRows();
  if (!is_sound) CUMATRIX_THROW << "the saved swarm's history contradicts its particles";
  ExpectToken(is, binary, "</Swarm>");
}

template void Swarm<float>::Write(std::ostream&, bool) const;
template void Swarm<double>::Write(std::ostream&, bool) const;
template void Swarm<float>::Read(std::istream&, bool);
template void Swarm<double>::Read(std::istream&, bool);

}  // namespace kaldi
